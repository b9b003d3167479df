import * as l10n from '@vscode/l10n';
import { Icon } from '../shared/icon';
import { post } from './host';

const KEY_PAGE = 'https://aistudio.google.com/apikey';

function SignIn() {
  return (
    <>
      <p>{l10n.t('Set a Gemini API key to start. It is kept in secret storage.')}</p>
      <button onClick={() => post({ kind: 'action', action: { kind: 'setApiKey' } })}>
        {l10n.t('Set API Key')}
      </button>
      <button class="secondary" onClick={() => post({ kind: 'action', action: { kind: 'signIn' } })}>
        {l10n.t('Other Ways to Sign In')}
      </button>
      <a href={KEY_PAGE}>{l10n.t('Get a key in Google AI Studio')}</a>
      <div class="keyless">
        <p class="muted">
          {l10n.t(
            'With no key, copy your project for any other chat, fitted and masked, or count its tokens.',
          )}
        </p>
        <button class="secondary" onClick={() => post({ kind: 'command', command: 'copyContext' })}>
          <Icon name="copy" />
          {l10n.t('Copy Context')}
        </button>
        <button class="secondary" onClick={() => post({ kind: 'command', command: 'countTokens' })}>
          <Icon name="symbol-numeric" />
          {l10n.t('Count Tokens')}
        </button>
      </div>
    </>
  );
}

function Hints() {
  return (
    <div class="hints">
      <button class="secondary" onClick={() => post({ kind: 'mention', what: 'workspace' })}>
        <Icon name="root-folder" />
        {l10n.t('Attach Workspace')}
      </button>
      <dl class="muted">
        <dt>@</dt>
        <dd>{l10n.t('Attach files, problems or changes')}</dd>
        <dt>/</dt>
        <dd>{l10n.t('Run a command')}</dd>
        <dt>{l10n.t('Shift')}</dt>
        <dd>{l10n.t('Hold it to drop files here')}</dd>
      </dl>
    </div>
  );
}

export function Welcome({ signedIn }: { signedIn: boolean }) {
  return (
    <section class="welcome">
      <Icon name="comment-discussion" />
      <h2>{l10n.t('Ask about code of any size')}</h2>
      <p class="muted">
        {l10n.t(
          'Leeway fits what you attach to the model, shows the price first, and says what was left out.',
        )}
      </p>
      {signedIn ? <Hints /> : <SignIn />}
    </section>
  );
}
