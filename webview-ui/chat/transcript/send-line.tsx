import * as l10n from '@vscode/l10n';
import { useMemo } from 'preact/hooks';
import { Icon } from '../../shared/icon';
import { Fold } from '../fold';
import { NoticeView } from '../notice';
import { Thinking } from './answer';
import { Checkpoint } from './checkpoint';
import { type Detail, headlineOf } from './send-details';
import { ToolSteps } from './tool-steps';

function DetailView({ item, busy }: { item: Detail; busy: boolean }) {
  switch (item.kind) {
    case 'notice':
      return <NoticeView notice={item.notice} />;
    case 'checkpoint':
      return <Checkpoint item={item} busy={busy} />;
    case 'tool':
      return <ToolSteps item={item} />;
    case 'answer':
      return <Thinking text={item.thinking} />;
  }
}

/** One line for all that a send did before its answer, which opens to show it in order. */
export function SendLine({ details, busy }: { details: Detail[]; busy: boolean }) {
  return useMemo(() => {
    const { text, isWarning, others } = headlineOf(details);
    const label = (
      <>
        {isWarning && <Icon name="warning" />}
        <span class="clipped" title={text}>
          {text}
        </span>
        {others > 0 && <span>{l10n.t('+{0} more', others)}</span>}
      </>
    );
    return (
      <div class="notice-line">
        <Fold label={label}>
          {details.map((item) => (
            <DetailView key={item.id} item={item} busy={busy} />
          ))}
        </Fold>
      </div>
    );
  }, [details, busy]);
}
