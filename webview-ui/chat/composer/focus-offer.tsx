import * as l10n from '@vscode/l10n';
import { formatShort, formatUsd } from '../../../src/core/common';
import type { Chip } from '../../../src/protocol/chat';
import { post } from '../host';
import { focusSaving } from './focus-saving';

/** Offers Focus for what would be sent whole at over three times the cost. */
export function FocusOffer({ chips }: { chips: Chip[] }) {
  const saving = focusSaving(chips);
  if (!saving) return null;
  const { ids, whole, focus, savedUsd } = saving;
  return (
    <p class="reading-line muted">
      <button
        class="link"
        title={l10n.t('Sends the parts that bear on your question. The model can look up the rest.')}
        onClick={() => ids.forEach((id) => post({ kind: 'readMode', id, mode: 'focus' }))}
      >
        {l10n.t('Use Focus')}
      </button>
      {' · '}
      {savedUsd > 0
        ? l10n.t(
            'Sends {0} tokens, not {1}, and saves {2}.',
            formatShort(focus),
            formatShort(whole),
            formatUsd(savedUsd),
          )
        : l10n.t('Sends {0} tokens, not {1}.', formatShort(focus), formatShort(whole))}
    </p>
  );
}
