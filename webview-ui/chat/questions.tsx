import * as l10n from '@vscode/l10n';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Confirmation, Consent } from '../../src/core/common';
import { Icon } from '../shared/icon';
import { post } from './host';
import { isEscape } from './keys';

export function ConfirmationCard({ question }: { question: Confirmation }) {
  const card = useRef<HTMLDivElement>(null);
  // The card takes the focus, not its button, so that a second Enter cannot spend money or send a secret.
  useLayoutEffect(() => {
    if (document.hasFocus()) card.current?.focus();
  }, []);
  const answer = (consent: Consent) => post({ kind: 'consent', consent });
  return (
    <div
      ref={card}
      class="card asking"
      role="alertdialog"
      aria-label={l10n.t('Confirm')}
      aria-describedby="confirmation"
      tabIndex={-1}
      onKeyDown={(event) => isEscape(event) && answer('no')}
    >
      <p class="headline" id="confirmation">
        <Icon name={question.kind === 'secret' ? 'key' : 'credit-card'} />
        <span>{question.text}</span>
      </p>
      {question.kind !== 'secret' && question.detail && <p class="muted">{question.detail}</p>}
      <div class="buttons">
        <button onClick={() => answer('yes')}>{l10n.t('Proceed')}</button>
        <button class="secondary" onClick={() => answer('no')}>
          {l10n.t('Cancel')}
        </button>
        {question.kind !== 'secret' && question.assumesPaid && (
          <button class="link" onClick={() => answer('free')}>
            {l10n.t('I am on the free tier')}
          </button>
        )}
        {question.kind === 'dailyCap' && (
          <button
            class="link"
            onClick={() => post({ kind: 'action', action: { kind: 'openSetting', setting: 'dailyCapUsd' } })}
          >
            {l10n.t('Change the daily cap')}
          </button>
        )}
        {question.kind === 'cost' && (
          <button class="link" onClick={() => answer('always')}>
            {l10n.t("Proceed, and don't ask again in this chat")}
          </button>
        )}
      </div>
    </div>
  );
}
