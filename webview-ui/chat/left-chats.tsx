import * as l10n from '@vscode/l10n';
import type { LeftChat } from '../../src/protocol/chat';
import { Icon, IconButton } from '../shared/icon';
import { post } from './host';

function lookOf(state: LeftChat['state']): { icon: string; text: string } {
  return {
    answering: { icon: 'loading', text: l10n.t('Answering') },
    asking: { icon: 'question', text: l10n.t('Waiting for you') },
    answered: { icon: 'check', text: l10n.t('Answered') },
    unfinished: { icon: 'warning', text: l10n.t('Unfinished') },
  }[state];
}

function Row({ id, title, state }: LeftChat) {
  const { icon, text } = lookOf(state);
  const isRunning = state === 'answering' || state === 'asking';
  return (
    <li>
      <Icon name={icon} spin={state === 'answering'} />
      <button class="link" title={l10n.t('Open "{0}"', title)} onClick={() => post({ kind: 'openChat', id })}>
        <span class="clipped">{title}</span>
      </button>
      <span class="state">{text}</span>
      <IconButton
        icon={isRunning ? 'stop-circle' : 'close'}
        label={isRunning ? l10n.t('Stop "{0}"', title) : l10n.t('Dismiss "{0}"', title)}
        onClick={() => post({ kind: 'closeChat', id })}
      />
    </li>
  );
}

export function LeftChats({ chats }: { chats: LeftChat[] }) {
  if (chats.length === 0) return null;
  return (
    <ul class="left-chats muted" aria-label={l10n.t('Other chats')} aria-live="polite">
      {chats.map((chat) => (
        <Row key={chat.id} {...chat} />
      ))}
    </ul>
  );
}
