import * as l10n from '@vscode/l10n';
import { sum, type ProposalItem } from '../../../src/core/common';
import type { IntentOf } from '../../../src/protocol/chat';
import { Icon, IconButton } from '../../shared/icon';
import { post } from '../host';
import { ignoreSecondClick } from '../keys';

type File = ProposalItem['files'][number];
type Act = (action: IntentOf<'proposal'>['action'], path?: string) => void;

function Counts({ added, removed }: Pick<File, 'added' | 'removed'>) {
  const label = l10n.t('Lines added: {0}. Lines removed: {1}.', added, removed);
  return (
    <span class="counts" role="img" aria-label={label} title={label}>
      <span class="added">+{added}</span> <span class="removed">−{removed}</span>
    </span>
  );
}

function FileRow({ file, act }: { file: File; act: Act }) {
  const { path, state, isNew, isEditedByHand } = file;
  const nameAt = path.lastIndexOf('/') + 1;
  return (
    <li class={state}>
      <button
        class="link file"
        title={path}
        disabled={isNew && state === 'discarded'}
        onClick={() => (state === 'pending' ? act('show', path) : post({ kind: 'openFile', path }))}
      >
        <Icon name={isNew ? 'new-file' : 'file'} />
        <span class="clipped">
          <span class="name">{path.slice(nameAt)}</span>{' '}
          <span class="muted">{path.slice(0, Math.max(0, nameAt - 1))}</span>
        </span>
      </button>
      {isEditedByHand && (
        <span
          class="muted edited"
          role="img"
          aria-label={l10n.t('Edited by you')}
          title={l10n.t('Edited by you')}
        >
          <Icon name="edit" />
        </span>
      )}
      <Counts {...file} />
      {state === 'pending' ? (
        <span class="decide">
          <IconButton icon="check" label={l10n.t('Accept {0}', path)} onClick={() => act('accept', path)} />
          <IconButton icon="close" label={l10n.t('Discard {0}', path)} onClick={() => act('discard', path)} />
        </span>
      ) : (
        <span class="muted">{state === 'accepted' ? l10n.t('Accepted') : l10n.t('Discarded')}</span>
      )}
    </li>
  );
}

export function Proposal({ item: { id, files, missing } }: { item: ProposalItem }) {
  const act: Act = (action, path) => post({ kind: 'proposal', id, action, path });
  const pending = files.filter(({ state }) => state === 'pending').length;
  return (
    <div
      class={pending > 0 ? 'card proposal asking' : 'card proposal'}
      role="group"
      aria-label={l10n.t('Proposed changes')}
      // The first click of two rearranges the card, so the second would press another button.
      onClickCapture={ignoreSecondClick}
    >
      <header>
        <p class="headline">
          <Icon name="diff" />
          <span>
            {files.length === 1 ? l10n.t('Changes to 1 file') : l10n.t('Changes to {0} files', files.length)}
          </span>
          {files.length > 1 && (
            <Counts added={sum(files, ({ added }) => added)} removed={sum(files, ({ removed }) => removed)} />
          )}
        </p>
        {pending < files.length && (
          <button class="link" onClick={() => act('undo')}>
            {l10n.t('Undo')}
          </button>
        )}
      </header>
      <ul>
        {files.map((file) => (
          <FileRow key={file.path} file={file} act={act} />
        ))}
      </ul>
      {missing.length > 0 && (
        <p class="headline incomplete">
          <Icon name="warning" />
          <span>{[l10n.t('Some edits are missing.'), ...missing].join(' ')}</span>
        </p>
      )}
      {pending > 0 && (
        <div class="buttons">
          <button onClick={() => act('accept')}>
            {files.length === 1 ? l10n.t('Accept') : l10n.t('Accept All')}
          </button>
          <button class="secondary" onClick={() => act('show')}>
            {l10n.t('Review')}
          </button>
          <button class="secondary" onClick={() => act('discard')}>
            {files.length === 1 ? l10n.t('Discard') : l10n.t('Discard All')}
          </button>
        </div>
      )}
    </div>
  );
}
