import * as l10n from '@vscode/l10n';
import type { Report } from '../../src/core/common';
import { Icon, IconButton } from '../shared/icon';
import { post } from './host';
import { Empty, keepPlace, Section, useRows } from './parts';
import { labelOf } from './words';

export function Insights({ report: { insights, dismissedCount } }: { report: Report }) {
  const [shown, footer] = useRows(insights);
  const leaving = (message: Parameters<typeof post>[0]) => () => {
    keepPlace();
    post(message);
  };
  const restore = dismissedCount > 0 && (
    <button type="button" class="link" onClick={leaving({ kind: 'restoreInsights' })}>
      {l10n.t('Restore {0} Dismissed', dismissedCount)}
    </button>
  );
  return (
    <Section id="insights" title={l10n.t('Insights')} tools={restore}>
      {shown.length === 0 ? (
        <Empty icon="lightbulb">
          {l10n.t(
            'Nothing to suggest. Leeway looks for waste in your own recent use, on this computer only.',
          )}
        </Empty>
      ) : (
        <ul class="insights">
          {shown.map(({ id, title, evidence, saving, action }) => (
            <li key={id}>
              <Icon name="lightbulb" />
              <h3>{title}</h3>
              <p class="muted">{evidence}</p>
              <div class="offer">
                <strong>{saving}</strong>
                <button type="button" class="secondary" onClick={leaving({ kind: 'followInsight', id })}>
                  {labelOf(action)}
                </button>
              </div>
              <IconButton
                icon="close"
                label={l10n.t('Dismiss: {0}', title)}
                onClick={leaving({ kind: 'dismissInsight', id })}
              />
            </li>
          ))}
        </ul>
      )}
      {footer}
    </Section>
  );
}
