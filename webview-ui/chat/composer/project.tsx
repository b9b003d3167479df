import * as l10n from '@vscode/l10n';
import { Icon } from '../../shared/icon';
import { post } from '../host';

const choose = (isOn: boolean) => post({ kind: 'seeWorkspace', isOn });

/** Asked once for each workspace. It holds up no send: until it is answered, only attachments go. */
export function ProjectQuestion() {
  return (
    <div class="card project-question" role="group" aria-labelledby="project-question">
      <p class="headline" id="project-question">
        <Icon name="eye" />
        <span>{l10n.t('Let Gemini see this workspace?')}</span>
      </p>
      <p class="muted">
        {l10n.t(
          'It gets the open file and a list of files, and can search and read the rest. Ignored and secret files stay out, and credentials are masked.',
        )}
      </p>
      <div class="buttons">
        <button onClick={() => choose(true)}>{l10n.t('Allow')}</button>
        <button class="secondary" onClick={() => choose(false)}>
          {l10n.t('Only What I Attach')}
        </button>
      </div>
    </div>
  );
}

export function ProjectToggle({ isOn }: { isOn: boolean }) {
  return (
    <button
      class={`chip icon-button project ${isOn ? '' : 'leftOut'}`}
      role="switch"
      aria-checked={isOn}
      title={
        isOn
          ? l10n.t(
              'Gemini sees the open file and can search the workspace. Click to send only what you attach.',
            )
          : l10n.t(
              'Gemini sees only what you attach. Click to let it see the open file and search the workspace.',
            )
      }
      onClick={() => choose(!isOn)}
    >
      <Icon name={isOn ? 'eye' : 'eye-closed'} />
      <span class="name">{l10n.t('Workspace')}</span>
    </button>
  );
}
