import * as l10n from '@vscode/l10n';
import { useMemo } from 'preact/hooks';
import { formatCount, type Notice } from '../../../src/core/common';
import type { ShownItem } from '../../../src/protocol/chat';
import { IconButton } from '../../shared/icon';
import { ActionButtons, NoticeLine, NoticeView } from '../notice';
import type { Conversation, State } from '../state';
import { Answer, Step, StreamingAnswer } from './answer';
import { Checkpoint } from './checkpoint';
import { openFences } from './continuing';
import { Proposal } from './proposal';
import { Question } from './question';
import { quietNotices } from './quiet-notices';
import { pastFailures, type ResendKind, unfinishedTurn } from './remedies';
import { useScrolling } from './scrolling';
import { ToolSteps } from './tool-steps';

interface ItemProps {
  item: ShownItem;
  busy: boolean;
  remedies?: ResendKind[];
  /** A reply that only led to tool calls, or a failure that the chat has moved on from. */
  superseded: boolean;
  openFence?: string;
  /** The notices that this one's line stands for. */
  quiet?: Notice[];
}

function drawItem({ item, busy, remedies, superseded, openFence, quiet }: ItemProps) {
  switch (item.kind) {
    case 'question':
      return <Question item={item} busy={busy} />;
    case 'answer':
      return superseded ? <Step item={item} /> : <Answer item={item} busy={busy} openFence={openFence} />;
    case 'notice':
      if (quiet) return <NoticeLine notices={quiet} />;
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
  const { item, busy, remedies, superseded, openFence, quiet } = props;
  return useMemo(
    () =>
      quiet?.length === 0 ? null : (
        <div class="item" data-item={item.id} tabIndex={-1}>
          {drawItem(props)}
        </div>
      ),
    [item, busy, remedies, superseded, openFence, quiet?.length],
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
  const quiet = useMemo(() => quietNotices(items), [items]);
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
            <Item
              key={item.id}
              item={item}
              busy={busy}
              superseded={past.has(item.id) || items[index + 1]?.id === `${item.id}:tools`}
              openFence={fences.byReply.get(item.id)}
              quiet={quiet.get(item.id)}
              remedies={unfinished?.notice === item.id ? unfinished.remedies : undefined}
            />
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
