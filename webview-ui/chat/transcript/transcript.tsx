import * as l10n from '@vscode/l10n';
import { Fragment } from 'preact';
import { useMemo } from 'preact/hooks';
import { formatCount } from '../../../src/core/common';
import type { ShownItem } from '../../../src/protocol/chat';
import { IconButton } from '../../shared/icon';
import { ActionButtons, NoticeView } from '../notice';
import type { Conversation, State } from '../state';
import { Answer, Step, StreamingAnswer } from './answer';
import { Checkpoint } from './checkpoint';
import { openFences } from './continuing';
import { Proposal } from './proposal';
import { Question } from './question';
import { pastFailures, type ResendKind, unfinishedTurn } from './remedies';
import { useScrolling } from './scrolling';
import { sendDetails } from './send-details';
import { SendLine } from './send-line';
import { ToolSteps } from './tool-steps';

interface ItemProps {
  item: ShownItem;
  busy: boolean;
  remedies?: ResendKind[];
  /** A reply that only led to tool calls, or a failure that the chat has moved on from. */
  superseded: boolean;
  openFence?: string;
  /** It is behind the line of its send. A reply's words are shown all the same. */
  isFolded: boolean;
}

function drawItem({ item, busy, remedies, superseded, openFence, isFolded }: ItemProps) {
  switch (item.kind) {
    case 'question':
      return <Question item={item} busy={busy} />;
    case 'answer': {
      const shown = isFolded ? { ...item, thinking: '' } : item;
      return superseded ? <Step item={shown} /> : <Answer item={shown} busy={busy} openFence={openFence} />;
    }
    case 'notice':
      return <NoticeView notice={item.notice} remedies={remedies} past={superseded} />;
    case 'checkpoint':
      return <Checkpoint item={item} busy={busy} />;
    case 'proposal':
      return <Proposal item={item} />;
    case 'tool':
      return <ToolSteps item={item} />;
  }
}

/** Returning the same element makes Preact pass over it, so streaming redraws no finished item. */
function Item(props: ItemProps) {
  const { item, busy, remedies, superseded, openFence, isFolded } = props;
  const isReply = item.kind === 'answer' && (!superseded || item.text !== '');
  return useMemo(
    () =>
      isFolded && !isReply ? null : (
        <div class="item" data-item={item.id} tabIndex={-1}>
          {drawItem(props)}
        </div>
      ),
    [item, busy, remedies, superseded, openFence, isFolded],
  );
}

interface TranscriptProps {
  conversation: Conversation;
  busy: boolean;
  reveal: State['reveal'];
}

export function Transcript({ conversation, busy, reveal }: TranscriptProps) {
  const { items, earlier, later, streamed } = conversation;
  const { scroller, away, onScroll, turn, toLatest, hold } = useScrolling(conversation, reveal);
  const unfinished = useMemo(
    () => (busy || later > 0 ? undefined : unfinishedTurn(items)),
    [items, busy, later],
  );
  const past = useMemo(() => pastFailures(items), [items]);
  const details = useMemo(() => sendDetails(items), [items]);
  const folded = useMemo(() => new Set([...details.values()].flat().map(({ id }) => id)), [details]);
  const fences = useMemo(() => openFences(items), [items]);
  return (
    <div class="transcript">
      <div
        ref={scroller}
        class="scroller"
        role="log"
        aria-label={l10n.t('Conversation')}
        aria-busy={busy}
        tabIndex={0}
        onScroll={onScroll}
        // A list that is unfolded must open below its heading, and another version open in its place.
        onClick={({ target }) =>
          target instanceof Element && target.closest('details:not([open]), .versions') && hold()
        }
      >
        <div class="items">
          {earlier > 0 && (
            <button class="link more" onClick={() => turn('earlier')}>
              {l10n.t('Show earlier messages ({0})', formatCount(earlier))}
            </button>
          )}
          {items.map((item, index) => (
            <Fragment key={item.id}>
              <Item
                item={item}
                busy={busy}
                superseded={past.has(item.id) || items[index + 1]?.id === `${item.id}:tools`}
                openFence={fences.byReply.get(item.id)}
                isFolded={folded.has(item.id)}
                remedies={unfinished?.notice === item.id ? unfinished.remedies : undefined}
              />
              {details.has(item.id) && <SendLine details={details.get(item.id)!} busy={busy} />}
            </Fragment>
          ))}
          {later > 0 && (
            <button class="link more" onClick={() => turn('later')}>
              {l10n.t('Show later messages ({0})', formatCount(later))}
            </button>
          )}
          {later === 0 && streamed && <StreamingAnswer streamed={streamed} openFence={fences.next} />}
          {unfinished && !unfinished.notice && (
            <ActionButtons actions={unfinished.remedies.map((kind) => ({ kind }))} urgent={false} />
          )}
        </div>
      </div>
      {away && (
        <div class="to-latest">
          <IconButton icon="arrow-down" label={l10n.t('Go to Latest')} onClick={toLatest} />
        </div>
      )}
    </div>
  );
}
