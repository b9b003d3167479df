import * as l10n from '@vscode/l10n';
import { useLayoutEffect, useState } from 'preact/hooks';
import {
  formatShort,
  shortName,
  isDigestFormat,
  labelOfDigest,
  labelOfFacts,
  type AttachmentEstimate,
} from '../../../src/core/common';
import type { Chip } from '../../../src/protocol/chat';
import { Icon, IconButton } from '../../shared/icon';
import { post, useUpdate } from '../host';
import { isEscape } from '../keys';
import { AttachmentDetails, describeModes, factsOf, hasUnreadable } from './attachment-details';

const ICONS: Record<string, string> = {
  log: 'output',
  table: 'table',
  workbook: 'table',
  json: 'json',
  notebook: 'notebook',
};

function iconOf({ estimate }: Chip): string {
  if (!estimate) return 'loading';
  if (estimate.mark === 'leftOut') return 'eye-closed';
  if (!estimate.scan) return 'error';
  if (estimate.mark === 'pinned') return 'pinned';
  if (estimate.scan.looksSecret || estimate.scan.masked.length > 0) return 'shield';
  if (hasUnreadable(estimate.scan)) return 'warning';
  if (estimate.scan.isFolder) return 'folder';
  return estimate.scan.mediaBytes > 0
    ? 'file-media'
    : (ICONS[factsOf(estimate.scan)?.format ?? ''] ?? 'file');
}

/** How it is read or, if it goes whole, what was made of it. */
function treatmentOf({ scan, mode }: AttachmentEstimate): string | undefined {
  const facts = scan && factsOf(scan);
  if (mode === 'whole') return facts && scan.mediaBytes === 0 ? labelOfFacts(facts) : undefined;
  return mode === 'focus' && isDigestFormat(facts?.format)
    ? labelOfDigest(facts.format)
    : describeModes()[mode].name;
}

/** Its details open unasked when there is a choice to make or something to know before sending. */
function needsAttention({ inDraft, estimate }: Chip): boolean {
  if (!inDraft || !estimate) return false;
  const { scan, mode } = estimate;
  return !scan || mode !== 'whole' || scan.looksSecret || scan.masked.length > 0 || hasUnreadable(scan);
}

function ChipView({
  chip,
  name,
  open,
  onToggle,
}: {
  chip: Chip;
  name: string;
  open: boolean;
  onToggle: () => void;
}) {
  const { id, label, inDraft, estimate } = chip;
  const treatment = estimate?.scan && treatmentOf(estimate);
  return (
    <li class={`chip ${estimate?.mark ?? ''} ${inDraft ? 'drafted' : 'sent'}`}>
      <button
        class="icon-button"
        title={inDraft ? label : l10n.t('{0}, attached earlier in this chat', label)}
        aria-expanded={open}
        onClick={onToggle}
      >
        <Icon name={iconOf(chip)} spin={!estimate} />
        <span class="name clipped">{name}</span>{' '}
        <span class="muted">
          {estimate ? estimate.scan && formatShort(estimate.scan.tokens) : l10n.t('reading')}
          {treatment && ` · ${treatment}`}
        </span>
      </button>
      {inDraft && (
        <IconButton
          icon="close"
          label={l10n.t('Remove {0}', name)}
          onClick={() => post({ kind: 'detach', id })}
        />
      )}
    </li>
  );
}

/** Attaches the active editor's file or selection. */
export function Offered({ name }: { name: string }) {
  return (
    <button
      class="icon-button offered"
      title={l10n.t('Attach {0}', name)}
      onClick={() => post({ kind: 'mention', what: 'editor' })}
    >
      <Icon name="add" />
      <span class="clipped">{l10n.t('Attach {0}', shortName(name))}</span>
    </button>
  );
}

/** Everything that the next request draws on: the draft's attachments, and those of earlier messages. */
export function Attachments({ chips, busy }: { chips: Chip[]; busy: boolean }) {
  // The user's choice of chip holds until the next send, or until attachments come or go.
  const [choice, setChoice] = useState<{ id?: string }>();
  useUpdate('accepted', () => setChoice(undefined));
  useLayoutEffect(() => setChoice(undefined), [chips.length]);
  if (chips.length === 0) return null;
  const open = choice ? chips.find(({ id }) => id === choice.id) : chips.findLast(needsAttention);
  return (
    <div
      class="attachments"
      role="group"
      aria-label={l10n.t('Attachments')}
      onKeyDown={(event) => isEscape(event) && setChoice({})}
    >
      {open?.estimate && (
        <AttachmentDetails
          key={open.id}
          estimate={open.estimate}
          name={shortName(open.label, chips)}
          inDraft={open.inDraft}
          busy={busy}
        />
      )}
      <ul class="chips">
        {chips.map((chip) => (
          <ChipView
            key={chip.id}
            chip={chip}
            name={shortName(chip.label, chips)}
            open={chip === open}
            onToggle={() => setChoice({ id: chip === open ? undefined : chip.id })}
          />
        ))}
      </ul>
    </div>
  );
}
