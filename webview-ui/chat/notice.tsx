import * as l10n from '@vscode/l10n';
import type { Action, Notice } from '../../src/core/common';
import { Icon, IconButton } from '../shared/icon';
import { Fold, Rows } from './fold';
import { post } from './host';
import { isResend, type ResendKind } from './transcript/remedies';
import { splitDetail } from './wording';

const UNFOLDED_ROWS = 3;

function labelOf(action: Action): string {
  if ('label' in action) return action.label;
  return {
    retry: l10n.t('Retry'),
    continue: l10n.t('Continue'),
    sendAsTyped: l10n.t('Send as Typed'),
    setApiKey: l10n.t('Set API Key'),
    signIn: l10n.t('Sign In'),
    selectModel: l10n.t('Select Model'),
    compress: l10n.t('Compress Context'),
    newChat: l10n.t('New Chat'),
    openDashboard: l10n.t('Open Dashboard'),
    showLog: l10n.t('Show Log'),
    openSetting: l10n.t('Open Settings'),
  }[action.kind];
}

export function ActionButtons({ actions, urgent }: { actions: Action[]; urgent: boolean }) {
  if (actions.length === 0) return null;
  return (
    <div class="buttons">
      {actions.map((action, index) => (
        <button
          key={index}
          class={urgent && index === 0 ? undefined : 'secondary'}
          title={action.kind === 'openLink' ? action.url : undefined}
          onClick={() => post({ kind: 'action', action })}
        >
          {labelOf(action)}
          {action.kind === 'openLink' && <Icon name="link-external" />}
        </button>
      ))}
    </div>
  );
}

interface NoticeProps {
  notice: Notice;
  /** Retry and Continue are shown only while they would still do something. */
  remedies?: readonly ResendKind[];
  /** It is only a record now, so it has neither colour nor buttons. */
  past?: boolean;
  /** Set on a notice that is not part of the chat. */
  onDismiss?: () => void;
}

export function NoticeView({ notice, remedies = [], past, onDismiss }: NoticeProps) {
  const { level, text, detail = '', list = [] } = notice;
  const [shown, rest] = splitDetail(detail);
  const actions = (notice.actions ?? []).filter(({ kind }) => !isResend(kind) || remedies.includes(kind));
  const rows = <Rows rows={list} draw={(row) => row} />;
  return (
    <div class={past ? 'notice muted' : `notice ${level}`} role={onDismiss ? 'alert' : undefined}>
      <Icon name={level} />
      <div class="body">
        <p>{text}</p>
        {shown && <p class="muted">{shown}</p>}
        {rest && (
          <Fold label={l10n.t('More')}>
            <p class="muted">{rest}</p>
          </Fold>
        )}
        {list.length > UNFOLDED_ROWS ? (
          <Fold label={l10n.t('Show all')}>{rows}</Fold>
        ) : (
          list.length > 0 && rows
        )}
        {!past && <ActionButtons actions={actions} urgent={level === 'error'} />}
      </div>
      {onDismiss && <IconButton icon="close" label={l10n.t('Dismiss')} onClick={onDismiss} />}
    </div>
  );
}
