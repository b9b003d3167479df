import * as l10n from '@vscode/l10n';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { useCompletingBox } from '../composer/completing-box';
import { isEscape, isSubmit } from '../keys';

/** The text of each open editor, by its item, so that it outlasts a visit to another chat or page. */
export const openEditors = new Map<string, string>();

interface TextEditorProps {
  id: string;
  label: string;
  initial: string;
  submitLabel: string;
  /** As in the message box, Enter submits and `@` attaches. Otherwise Enter starts a new line. */
  isQuestion: boolean;
  busy: boolean;
  onSubmit: (text: string) => void;
  onCancel: () => void;
}

/** Its owner closes it only once the host has taken the text, so a refusal loses nothing. */
export function TextEditor({ id, isQuestion, ...props }: TextEditorProps) {
  const [text, setText] = useState(openEditors.get(id) ?? props.initial);
  const box = useRef<HTMLTextAreaElement>(null);
  const { attachTyped, takesKey, list, attributes } = useCompletingBox(
    box,
    isQuestion ? ['@'] : [],
    (typed) => {
      openEditors.set(id, typed);
      setText(typed);
    },
  );
  useLayoutEffect(() => box.current?.focus(), []);
  const blocked = props.busy || !text.trim();
  const submit = () => {
    if (blocked) return;
    attachTyped();
    openEditors.delete(id);
    props.onSubmit(text);
  };
  const cancel = () => {
    openEditors.delete(id);
    props.onCancel();
  };
  return (
    <div class="text-editor" onKeyDown={(event) => isEscape(event) && !event.defaultPrevented && cancel()}>
      <textarea
        ref={box}
        aria-label={props.label}
        value={text}
        {...attributes}
        onKeyDown={(event) => {
          if (takesKey(event) || !isQuestion || !isSubmit(event)) return;
          event.preventDefault();
          submit();
        }}
      />
      {list}
      <div class="buttons">
        <button disabled={blocked} onClick={submit}>
          {props.submitLabel}
        </button>
        <button class="secondary" onClick={cancel}>
          {l10n.t('Cancel')}
        </button>
      </div>
    </div>
  );
}
