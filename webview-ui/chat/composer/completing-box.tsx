import type { RefObject } from 'preact';
import { useState } from 'preact/hooks';
import { post } from '../host';
import { isComposing, isSubmit } from '../keys';
import { type Completion, CompletionList, useCompletions } from './completions';
import { mentionsIn, SYMBOL_PREFIX, type Trigger, triggerAt } from './typing';

export function attachMentioned(text: string): void {
  for (const intent of mentionsIn(text)) post(intent);
}

/** Gives a text box its list of completions, for the words that begin with one of `signs`. */
export function useCompletingBox(
  box: RefObject<HTMLTextAreaElement | null>,
  signs: Trigger['sign'][],
  onChange: (text: string) => void,
) {
  const [trigger, setTrigger] = useState<Trigger>();
  const [active, setActive] = useState<number>();
  const { completions, pending } = useCompletions(trigger);
  const chosen = completions[active ?? 0] ?? completions[0];

  const changed = ({ value, selectionStart }: HTMLTextAreaElement, suggest: boolean) => {
    onChange(value);
    const found = suggest ? triggerAt(value, selectionStart) : undefined;
    setTrigger(found && signs.includes(found.sign) ? found : undefined);
    setActive(undefined);
  };
  const replace = (text: string, start = 0, end = box.current?.value.length ?? 0) => {
    if (!box.current) return;
    box.current.setRangeText(text, start, end, 'end');
    changed(box.current, text.endsWith('@') || text === `@${SYMBOL_PREFIX}`);
  };
  const pick = ({ insert, intent }: Completion) => {
    if (trigger) replace(insert, trigger.start, trigger.start + 1 + trigger.query.length);
    if (intent) post(intent);
  };
  const attachTyped = () => trigger && attachMentioned(trigger.sign + trigger.query);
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

  return {
    replace,
    /** Attaches the mention that the cursor is at the end of. */
    attachTyped,
    /** Says whether the key is the list's, or the input method's. */
    takesKey: (event: KeyboardEvent): boolean => {
      if (isComposing(event)) return true;
      if (completionKey(event)) event.preventDefault();
      else if (event.key === ' ') attachTyped();
      return event.defaultPrevented;
    },
    list: chosen && (
      <CompletionList completions={completions} active={completions.indexOf(chosen)} onPick={pick} />
    ),
    attributes: {
      'aria-autocomplete': signs.length > 0 ? ('list' as const) : undefined,
      'aria-controls': chosen && 'completions',
      'aria-activedescendant': chosen && `completion-${completions.indexOf(chosen)}`,
      onInput: (event: { currentTarget: HTMLTextAreaElement }) => changed(event.currentTarget, true),
      onClick: () => setTrigger(undefined),
    },
  };
}
