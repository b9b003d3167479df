import * as l10n from '@vscode/l10n';
import { useContext } from 'preact/hooks';
import {
  formatCount,
  formatShort,
  tokensOfReply,
  type AnswerItem,
  type Finish,
} from '../../../src/core/common';
import type { Streamed } from '../../../src/protocol/chat';
import { IconButton } from '../../shared/icon';
import { Fold } from '../fold';
import { post } from '../host';
import { Markdown } from '../markdown/markdown';
import { Price, TierContext } from '../price';
import { describeTokens } from '../wording';
import { continued } from './continuing';
import { Coverage } from './coverage';
import { Badge, MessageActions, type MessageProps, Omitted, Standing } from './message-parts';

function describeFinish(finish: Exclude<Finish, 'complete'>): string {
  return {
    truncated: l10n.t('Unfinished: it reached a limit'),
    stopped: l10n.t('Unfinished: it was stopped'),
    interrupted: l10n.t('Unfinished: it was cut off'),
    blocked: l10n.t('Unfinished: Gemini blocked it'),
  }[finish];
}

export function Thinking({ text, streaming }: { text: string; streaming?: boolean }) {
  return (
    <Fold label={l10n.t('Thinking')}>
      <Markdown text={text} streaming={streaming} />
    </Fold>
  );
}

function Body({ text, thinking, streaming }: Streamed & { streaming?: boolean }) {
  return (
    <>
      {thinking && <Thinking text={thinking} streaming={streaming} />}
      <Markdown text={text} streaming={streaming} />
    </>
  );
}

/** The server's figures where it gave any, and otherwise the local count of the reply. */
function Receipt({ item: { model, usage, used, tokens, costUsd } }: { item: AnswerItem }) {
  const sent = tokensOfReply({ used, usage });
  const figures = sent
    ? l10n.t('{0} in, {1} out', formatShort(sent.input), formatShort(sent.output))
    : describeTokens(tokens);
  const requests = used ? [l10n.t('{0} requests', formatCount(used.requests))] : [];
  const isEstimate = !usage && (costUsd ?? 0) >= 0.005;
  // A price that was assumed before the account turned out to be free no longer applies.
  const isOutdated = useContext(TierContext) === 'free' && costUsd !== 0;
  const title = isEstimate
    ? l10n.t('The server reported no usage, so the cost is an estimate.')
    : usage &&
      l10n.t(
        'The last request had {0} input tokens, of which {1} cached; {2} output; {3} thinking. The cost is of the whole send, with any look-ups, summaries and reading.',
        ...[usage.input, usage.cached, usage.output, usage.thinking].map(formatCount),
      );
  return (
    <span class="receipt muted" title={title}>
      {(model ? [model, ...requests, figures] : [figures]).map((part) => (
        <span key={part}>{part}</span>
      ))}
      {model && !isOutdated && (
        <span>
          {isEstimate && '~'}
          <Price usd={costUsd} />
        </span>
      )}
    </span>
  );
}

export function Answer({ item, busy, openFence }: MessageProps<AnswerItem> & { openFence?: string }) {
  const { id, finish = 'complete', coverage } = item;
  return (
    <article class={`message answer ${item.mark}`} aria-label={l10n.t('Reply')}>
      <Body text={continued(openFence, item.text)} thinking={item.thinking} />
      <Omitted item={item} />
      {finish !== 'complete' && (
        <p class="unfinished">
          <Badge icon="warning" text={describeFinish(finish)} />
        </p>
      )}
      {coverage && <Coverage id={id} coverage={coverage} />}
      <footer>
        <Receipt item={item} />
        <Standing item={item} />
        <MessageActions item={item} busy={busy}>
          <IconButton
            icon="refresh"
            label={l10n.t('Regenerate')}
            disabled={busy}
            onClick={() => post({ kind: 'regenerate', id })}
          />
        </MessageActions>
      </footer>
    </article>
  );
}

/** What the model said on its way to a tool call. The answer that follows has the price of the whole send. */
export function Step({ item }: Pick<MessageProps<AnswerItem>, 'item'>) {
  return (
    <div class="message">
      <Body text={item.text} thinking={item.thinking} />
      <Omitted item={item} />
    </div>
  );
}

export function StreamingAnswer({ streamed, openFence }: { streamed: Streamed; openFence?: string }) {
  return (
    <article class="message answer streaming" aria-label={l10n.t('Answering')}>
      <Body text={continued(openFence, streamed.text)} thinking={streamed.thinking} streaming />
    </article>
  );
}
