import * as l10n from '@vscode/l10n';
import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { IconButton } from '../../shared/icon';
import { post, useUpdate } from '../host';
import { isSubmit } from '../keys';
import type { State } from '../state';
import { Attachments, Offered } from './attachments';
import { attachMentioned, useCompletingBox } from './completing-box';
import { FocusOffer } from './focus-offer';
import { ProjectToggle } from './project';
import { MeterLine, Pickers, ReadingLine } from './status';
import { mentionsToRenew, recallStep, slashCommandOf } from './typing';

/** A longer paste becomes an attachment, which keeps the box quick and can be read in focus. */
const LONGEST_INLINE_PASTE = 20_000;

interface ComposerProps {
  state: State;
  box: RefObject<HTMLTextAreaElement | null>;
  attachFiles: (files: FileList) => void;
}

/** The text lives in the box itself, so that a redraw never disturbs the cursor or an input method. */
export function Composer({ state, box, attachFiles }: ComposerProps) {
  const { panel, chips, prompts } = state;
  const [initial] = useState(state.draft);
  const [hasText, setHasText] = useState(/\S/.test(initial));
  const recalled = useRef<number>(undefined);
  const busy = panel.activity.kind !== 'idle';
  const { replace, attachTyped, takesKey, list, attributes } = useCompletingBox(box, ['@', '/'], (text) => {
    post({ kind: 'draft', text });
    setHasText(/\S/.test(text));
  });
  useLayoutEffect(() => box.current?.setSelectionRange(initial.length, initial.length), []);
  useUpdate('accepted', ({ text }) => box.current?.value.startsWith(text) && replace('', 0, text.length));

  const submit = () => {
    const text = box.current?.value ?? '';
    const command = slashCommandOf(text);
    if (command) {
      replace('');
      return post(command);
    }
    if (!hasText) return;
    attachTyped();
    if (recalled.current !== undefined && text === prompts[recalled.current])
      mentionsToRenew(text).forEach(post);
    // A message that has to wait stays in the box, so whatever is typed next starts on a line of its own.
    if (busy && !text.endsWith('\n')) replace('\n', text.length);
    post({ kind: 'send' });
  };
  const startMention = () => {
    const { value = '', selectionEnd = 0 } = box.current ?? {};
    box.current?.focus();
    replace(/\S/.test(value.charAt(selectionEnd - 1)) ? ' @' : '@', selectionEnd, selectionEnd);
  };

  /** Says whether it used the key. */
  const messageKey = (event: KeyboardEvent, { value, selectionStart }: HTMLTextAreaElement): boolean => {
    if (isSubmit(event)) {
      submit();
      return true;
    }
    if (event.shiftKey || (event.key !== 'ArrowUp' && event.key !== 'ArrowDown')) return false;
    const up = event.key === 'ArrowUp';
    // Within a prompt of several lines, the arrows move the cursor until it reaches the edge.
    if ((up ? value.slice(0, selectionStart) : value.slice(selectionStart)).includes('\n')) return false;
    const index = recallStep(prompts, recalled.current ?? 0, value, up ? -1 : 1);
    if (index === undefined) return false;
    recalled.current = index;
    replace(prompts[index] ?? '');
    return true;
  };
  const paste = (event: ClipboardEvent) => {
    const { clipboardData } = event;
    const text = clipboardData?.getData('text/plain') ?? '';
    // Office programs put a picture of the copied text beside it.
    const isRichText = text !== '' && clipboardData?.types.includes('text/html');
    if (clipboardData?.files.length && !isRichText) attachFiles(clipboardData.files);
    else if (text.length > LONGEST_INLINE_PASTE) post({ kind: 'attachText', text });
    else return attachMentioned(text);
    event.preventDefault();
  };

  return (
    <div class="composer">
      <Attachments chips={chips} busy={busy} />
      <div class="context-row">
        {panel.project && panel.project !== 'unasked' && <ProjectToggle isOn={panel.project === 'on'} />}
        {panel.offered && <Offered name={panel.offered} />}
      </div>
      <div class="input">
        {list}
        <textarea
          ref={box}
          rows={1}
          dir="auto"
          defaultValue={initial}
          aria-label={l10n.t('Message')}
          placeholder={l10n.t('Ask Gemini, or type @ or /')}
          {...attributes}
          onPaste={paste}
          onKeyDown={(event) =>
            !takesKey(event) && messageKey(event, event.currentTarget) && event.preventDefault()
          }
        />
        <div class="controls">
          <IconButton icon="attach" label={l10n.t('Attach')} onClick={startMention} />
          <Pickers panel={panel} />
          {busy ? (
            <IconButton
              key="stop"
              icon="stop-circle"
              label={l10n.t('Stop')}
              onClick={() => post({ kind: 'stop' })}
            />
          ) : (
            <IconButton key="send" icon="send" label={l10n.t('Send')} disabled={!hasText} onClick={submit} />
          )}
        </div>
      </div>
      <ReadingLine reading={panel.reading} />
      {!busy && <FocusOffer chips={chips} />}
      <MeterLine meter={panel.meter} priced={!busy && (hasText || chips.some((chip) => chip.inDraft))} />
    </div>
  );
}
