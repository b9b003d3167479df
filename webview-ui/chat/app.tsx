import * as l10n from '@vscode/l10n';
import { useEffect, useLayoutEffect, useReducer, useRef } from 'preact/hooks';
import { ActivityLine, WaitingLine } from './activity';
import { Composer } from './composer/composer';
import { ProjectQuestion } from './composer/project';
import { useDrop } from './composer/transfer';
import { CompressorCard } from './compressor';
import { listen, post } from './host';
import { isEscape } from './keys';
import { LeftChats } from './left-chats';
import { NoticeView } from './notice';
import { TierContext } from './price';
import { ConfirmationCard } from './questions';
import { reduce, type State } from './state';
import { Transcript } from './transcript/transcript';
import { Welcome } from './welcome';

/** When the control that had the focus goes away, as Retry does once pressed, the message box takes over. */
function useFocusRescue(messageBox: { current: HTMLElement | null }): void {
  useEffect(() => {
    let focused: EventTarget | null = null;
    const remember = (event: FocusEvent) => (focused = event.target);
    const observer = new MutationObserver(() => {
      const isLost = focused instanceof Element && !focused.isConnected;
      if (isLost && document.hasFocus() && document.activeElement === document.body)
        messageBox.current?.focus();
    });
    document.addEventListener('focusin', remember);
    observer.observe(document.body, { childList: true, subtree: true });
    return () => {
      document.removeEventListener('focusin', remember);
      observer.disconnect();
    };
  }, [messageBox]);
}

/** Escape first closes a list, an editor, a card or a chip's details. */
function isFreeEscape(event: KeyboardEvent): boolean {
  const isTaken =
    event.target instanceof Element && event.target.closest('.text-editor, .cards, .attachments');
  return isEscape(event) && !event.defaultPrevented && !isTaken;
}

function Chat({ state }: { state: State }) {
  const { panel, conversation, reveal } = state;
  const messageBox = useRef<HTMLTextAreaElement>(null);
  const { dragging, attachFiles, problem, dismiss } = useDrop();
  const busy = panel.activity.kind !== 'idle';
  useFocusRescue(messageBox);
  useLayoutEffect(() => {
    if (reveal && !reveal.id) messageBox.current?.focus();
  }, [reveal]);

  return (
    <main
      class={dragging ? 'chat dragging' : 'chat'}
      onKeyDown={(event) => busy && isFreeEscape(event) && post({ kind: 'stop' })}
    >
      <h1 class="visually-hidden">{l10n.t('Leeway Chat')}</h1>
      <LeftChats chats={panel.left} />
      {conversation?.items.length ? (
        <Transcript key={state.chat} conversation={conversation} busy={busy} reveal={reveal} />
      ) : (
        <div class="welcome-area" tabIndex={0}>
          {conversation && <Welcome signedIn={panel.signedIn} />}
        </div>
      )}
      {/* Without a key, Preact would reuse it for the welcome area, and lose what is being typed. */}
      <div key="dock" class="dock">
        <div class="cards">
          {panel.project === 'unasked' && panel.signedIn && <ProjectQuestion />}
          {panel.compressor && <CompressorCard compressor={panel.compressor} panel={panel} />}
          {problem && <NoticeView notice={{ level: 'error', text: problem }} onDismiss={dismiss} />}
          {panel.problem && <NoticeView notice={panel.problem} onDismiss={() => post({ kind: 'dismiss' })} />}
          {panel.confirmation && (
            <ConfirmationCard key={panel.confirmation.text} question={panel.confirmation} />
          )}
        </div>
        <div role="status">
          {!panel.confirmation && <ActivityLine activity={panel.activity} />}
          {panel.isDraftWaiting && <WaitingLine />}
        </div>
        <Composer state={state} box={messageBox} attachFiles={attachFiles} />
      </div>
    </main>
  );
}

export function App() {
  const [state, dispatch] = useReducer(reduce, undefined);
  useLayoutEffect(() => {
    const stop = listen(dispatch);
    post({ kind: 'ready' });
    return stop;
  }, []);
  return state ? (
    <TierContext.Provider value={state.panel.meter?.tier}>
      <Chat state={state} />
    </TierContext.Provider>
  ) : null;
}
