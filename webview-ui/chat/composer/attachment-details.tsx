import * as l10n from '@vscode/l10n';
import { useState } from 'preact/hooks';
import {
  describeDigest,
  describeFacts,
  describeUnreadable,
  formatCount,
  formatShort,
  isDigestFormat,
  translate,
  type AttachmentEstimate,
  type FileFacts,
  type ReadMode,
  type ReadModeEstimate,
  type Scan,
} from '../../../src/core/common';
import { Fold, Rows } from '../fold';
import { post } from '../host';
import { FileLink } from '../markdown/file-link';
import { parseReference } from '../markdown/references';
import { MarkButtons } from '../toolbar';
import { describeCost, describeFiles, describeTokens } from '../wording';
import { AttachmentPreview } from './attachment-preview';

export function describeModes(): Record<ReadMode, { name: string; does: string }> {
  return {
    whole: { name: l10n.t('Whole'), does: l10n.t('Sends all of it.') },
    focus: { name: l10n.t('Focus'), does: l10n.t('Sends the parts that bear on your question.') },
    everything: {
      name: l10n.t('Read everything'),
      does: l10n.t('Reads every line, and merges the findings.'),
    },
  };
}

/** What was made of an attachment that is one file. */
export function factsOf({ isFolder, facts }: Scan): FileFacts | undefined {
  return isFolder ? undefined : facts?.[0]?.facts;
}

export function hasUnreadable(scan: Scan): boolean {
  return scan.facts?.some(({ facts }) => facts.unreadable) ?? false;
}

function describeOffer({ available, tokens, requests, minutes, costUsd }: ReadModeEstimate): string {
  if (!available) return `${describeTokens(tokens)} · ${l10n.t('does not fit')}`;
  const parts = requests > 1 ? [l10n.t('{0} requests', formatCount(requests))] : [];
  if (minutes) parts.push(l10n.t('over {0} min', formatCount(minutes)));
  return [describeTokens(tokens), ...parts, describeCost(costUsd)].join(' · ');
}

function Offers({ estimate }: { estimate: AttachmentEstimate }) {
  const modes = describeModes();
  const format = estimate.scan && factsOf(estimate.scan)?.format;
  if (isDigestFormat(format)) modes.focus.does = describeDigest(format);
  // A click shows at once, and gives way to the next quote.
  const [clicked, setClicked] = useState<{ estimate: AttachmentEstimate; mode: ReadMode }>();
  const shown = clicked?.estimate === estimate ? clicked.mode : estimate.mode;
  const choose = (mode: ReadMode) => {
    setClicked({ estimate, mode });
    post({ kind: 'readMode', id: estimate.id, mode });
  };
  return (
    <div class="offers" role="radiogroup" aria-label={l10n.t('How to read it')}>
      {estimate.offers.map((offer) => (
        <label key={offer.mode} title={modes[offer.mode].does}>
          <input
            type="radio"
            name="mode"
            checked={offer.mode === shown}
            disabled={!offer.available}
            onChange={() => choose(offer.mode)}
          />
          <span>{modes[offer.mode].name}</span> <span class="muted">{describeOffer(offer)}</span>
        </label>
      ))}
      <p class="muted">{modes[shown].does}</p>
    </div>
  );
}

function Findings({ scan }: { scan: Scan }) {
  const { skipped, skippedCount, masked, looksSecret, facts: files = [] } = scan;
  const converted = files
    .map(({ path, facts }) => ({ path, made: describeFacts(facts) }))
    .filter(({ made }) => made);
  const garbled = files.flatMap(({ path, facts }) =>
    facts.unreadable ? translate(describeUnreadable(path, facts.unreadable)) : [],
  );
  const row = (path: string, note: string) => (
    <>
      {path} <span class="muted">{note}</span>
    </>
  );
  return (
    <>
      {looksSecret && <p>{l10n.t('This looks like a secret. You will be asked before it is sent.')}</p>}
      {garbled.length === 1 && <p>{garbled[0]}</p>}
      {garbled.length > 1 && (
        <Fold label={l10n.t('Unreadable characters in {0} files', formatCount(garbled.length))}>
          <Rows rows={garbled} draw={(warning) => <>{warning}</>} />
        </Fold>
      )}
      {!scan.isFolder && scan.mediaBytes === 0 && converted[0] && <p class="muted">{converted[0].made}</p>}
      {scan.isFolder && converted.length > 0 && (
        <Fold label={l10n.t('{0} converted or shortened', formatCount(converted.length))}>
          <Rows rows={converted} draw={({ path, made }) => row(path, made)} />
        </Fold>
      )}
      {masked.length > 0 && (
        <Fold
          label={
            masked.length === 1
              ? l10n.t('Credentials masked in 1 file')
              : l10n.t('Credentials masked in {0} files', formatCount(masked.length))
          }
        >
          <Rows rows={masked} draw={({ path, count }) => row(path, l10n.t('{0} masked', count))} />
        </Fold>
      )}
      {skippedCount > 0 && (
        <Fold label={l10n.t('{0} skipped', formatCount(skippedCount))}>
          <Rows rows={skipped} draw={({ path, reason }) => row(path, translate(reason))} />
          {skippedCount > skipped.length && (
            <p class="muted">{l10n.t('and {0} more', formatCount(skippedCount - skipped.length))}</p>
          )}
        </Fold>
      )}
    </>
  );
}

export function AttachmentDetails({
  estimate,
  name,
  inDraft,
  busy,
}: {
  estimate: AttachmentEstimate;
  name: string;
  inDraft: boolean;
  busy: boolean;
}) {
  const { id, label, mark, scan } = estimate;
  return (
    <div class="card details" role="group" aria-label={label}>
      <header>
        <span>
          <strong title={label}>
            {scan?.isFolder ? (
              name
            ) : (
              <FileLink reference={parseReference(label) ?? { path: label }}>{name}</FileLink>
            )}
          </strong>{' '}
          {scan && (
            <span class="muted">
              {scan.isFolder && `${describeFiles(scan.files)}, `}
              {scan.facts?.some(({ facts }) => facts.streamed)
                ? l10n.t('about {0} tokens', formatShort(scan.tokens))
                : l10n.t('{0} tokens', formatCount(scan.tokens))}
            </span>
          )}
        </span>
        {!inDraft && <MarkButtons id={id} mark={mark} disabled={busy} />}
      </header>
      {estimate.error && <p role="alert">{estimate.error}</p>}
      <AttachmentPreview id={id} />
      {scan && mark !== 'leftOut' && (scan.mediaBytes === 0 || estimate.mode !== 'whole') && (
        <Offers estimate={estimate} />
      )}
      {scan?.isFolder && mark !== 'leftOut' && (
        <p>
          <button class="link" onClick={() => post({ kind: 'showTree', id })}>
            {l10n.t('See and trim what is inside')}
          </button>
        </p>
      )}
      {scan && <Findings scan={scan} />}
    </div>
  );
}
