import * as l10n from '@vscode/l10n';
import type { RefObject } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { IconButton } from '../../shared/icon';
import { post, useUpdate } from '../host';
import { isComposing, isSubmit } from '../keys';
import type { State } from '../state';
import { Attachments, Offered } from './attachments';
import { type Completion, CompletionList, useCompletions } from './completions';
import { FocusOffer } from './focus-offer';
import { ProjectToggle } from './project';
import { MeterLine, Pickers, ReadingLine } from './status';
import {
  mentionsIn,
  mentionsToRenew,
  recallStep,
  slashCommandOf,
  SYMBOL_PREFIX,
  type Trigger,
  triggerAt,
} from './typing';

/** A longer paste becomes an attachment, which keeps the box quick and can be read in focus. */
const LONGEST_INLINE_PASTE = 20_000;

interface ComposerProps {
  state: State;
  box: RefObject<HTMLTextAreaElement | null>;
  attachFiles: (files: FileList) => void;
}

function attachMentioned(text: string): void {
  for (const intent of mentionsIn(text)) post(intent);
}

/** The text lives in the box itself, so that a redraw never disturbs the cursor or an input method. */
export function Composer({ state, box, attachFiles }: ComposerProps) {
  const { panel, chips, prompts } = state;
  const [initial] = useState(state.draft);
  const [hasText, setHasText] = useState(/\S/.test(initial));
  const [trigger, setTrigger] = useState<Trigger>();
  const [active, setActive] = useState<number>();
  const recalled = useRef<number>(undefined);
  const { completions, pending } = useCompletions(trigger);
  const chosen = completions[active ?? 0] ?? completions[0];
  const busy = panel.activity.kind !== 'idle';

  const changed = ({ value, selectionStart }: HTMLTextAreaElement, suggest: boolean) => {
    post({ kind: 'draft', text: value });
    setHasText(/\S/.test(value));
    setTrigger(suggest ? triggerAt(value, selectionStart) : undefined);
    setActive(undefined);
  };
  const replace = (text: string, start = 0, end = box.current?.value.length ?? 0) => {
    if (!box.current) return;
    box.current.setRangeText(text, start, end, 'end');
    changed(box.current, text.endsWith('@') || text === `@${SYMBOL_PREFIX}`);
  };
  useUpdate('accepted', ({ text }) => box.current?.value.startsWith(text) && replace('', 0, text.length));

  const pick = ({ insert, intent }: Completion) => {
    if (trigger) replace(insert, trigger.start, trigger.start + 1 + trigger.query.length);
    if (intent) post(intent);
  };
  const submit = () => {
    const text = box.current?.value ?? '';
    const command = slashCommandOf(text);
    if (command) {
      replace('');
      return post(command);
    }
    if (!hasText) return;
    if (trigger) attachMentioned(trigger.sign + trigger.query);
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

  /** These two say whether they used the key. */
  const completionKey = (event: KeyboardEvent): boolean => {
    const accepts = isSubmit(event) || (event.key === 'Tab' && !event.shiftKey);
    if (pending && accepts) return true;
    if (!trigger || !chosen) return false;
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const isSpelledOut =
      (!chosen.intent || chosen.intent.kind === 'mention') && chosen.name === `@${trigger.query}`;
    // `@property` is found letter by letter in some path, but was more likely meant as a word.
    const isGuess =
      active === undefined &&
      chosen.intent?.kind !== 'attachSymbol' &&
      !(chosen.detail + chosen.name).toLowerCase().includes(trigger.query.toLowerCase());
    if (isGuess && isSubmit(event)) return false;
    if (step) setActive(((active ?? 0) + step + completions.length) % completions.length);
    else if (accepts || (event.key === ' ' && isSpelledOut)) pick(chosen);
    else if (event.key === 'Escape') setTrigger(undefined);
    else return false;
    return true;
  };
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
        {chosen && (
          <CompletionList completions={completions} active={completions.indexOf(chosen)} onPick={pick} />
        )}
        <textarea
          ref={box}
          rows={1}
          dir="auto"
          defaultValue={initial}
          aria-label={l10n.t('Message')}
          aria-autocomplete="list"
          aria-controls={chosen && 'completions'}
          aria-activedescendant={chosen && `completion-${completions.indexOf(chosen)}`}
          placeholder={l10n.t('Ask Gemini, or type @ or /')}
          onInput={(event) => changed(event.currentTarget, true)}
          onClick={() => setTrigger(undefined)}
          onPaste={paste}
          onKeyDown={(event) => {
            if (isComposing(event)) return;
            if (completionKey(event) || messageKey(event, event.currentTarget)) event.preventDefault();
            else if (event.key === ' ' && trigger) attachMentioned(trigger.sign + trigger.query);
          }}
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
