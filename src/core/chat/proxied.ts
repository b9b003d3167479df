import * as l10n from '@vscode/l10n';
import { LRUCache } from 'lru-cache';
import { CannotFit } from '../context/cannot-fit';
import type { ExternalConversation } from '../context/external/conversation';
import { ExternalConversations } from '../context/external/conversations';
import { mediaBytesIn } from '../context/external/turns';
import { listOf, maxOutputTokensOf, usesCachedContent, type Json } from '../context/external/wire-format';
import { countingRulesOf } from '../models/counting';
import type { Limits } from '../models/limits';
import type { Account, ModelOutcome, Ports } from '../ports';
import { expectedTokens, type Fitted } from '../request/call';
import { createSender } from '../request/create-sender';
import type { Sender } from '../request/send-attempt';
import { sendWithRecovery } from '../request/send-with-recovery';
import type { Activity, Budget, CompressionReport, Failure, Usage } from '../types';
import { Allowance } from '../usage/allowance';
import { SpendingRefused } from '../usage/cost-questions';
import { formatCount } from '../util';

const REMEMBERED_ACCOUNTS = 32;

/** A request to generate that another program has sent to the proxy. */
export interface ProxiedRequest {
  account: Account;
  model: string;
  /** What it is booked under. */
  booking: { chat: string; client: string; project?: string };
  /** Missing if it is not JSON that Leeway can read. Then it can only go as it is. */
  body?: Json;
  bytes: number;
  /** How long it may be held back, in all. */
  patienceMs: number;
  signal: AbortSignal;
}

/** A request as it is about to leave. Sizes are in server tokens. */
export interface ProxiedAttempt {
  /** The same for the requests of one conversation. */
  conversation: string;
  model: string;
  budget: Budget;
  tokens: number;
  leftOutTokens: number;
  hasTools: boolean;
  /** Set if the history was shrunk anew for it. */
  compression?: Pick<CompressionReport, 'before' | 'after' | 'durationMs'>;
}

/** The proxy's side of one request. */
export interface ProxiedCaller {
  /** Makes one attempt, with other `contents` if given, and never rejects. */
  send(contents: Json[] | undefined): Promise<ModelOutcome>;
  /** Whether the client has been given part of a reply, so that no other attempt can follow. */
  hasRelayed(): boolean;
  onAttempt(attempt: ProxiedAttempt): void;
  onWait(until: number): void;
}

export type ProxiedResult =
  | {
      kind: 'relayed';
      attempt: ProxiedAttempt;
      usage?: Usage;
      costUsd: number;
      wasRecovered: boolean;
      hasFailed: boolean;
    }
  | { kind: 'stopped' }
  | { kind: 'failed'; failure: Failure }
  /** The next attempt would have to wait longer than the client does. */
  | { kind: 'mustWait'; ms: number }
  | { kind: 'cannotFit' | 'dailyCap'; message: string };

interface ProxiedFit extends Fitted {
  contents?: Json[];
  attempt: ProxiedAttempt;
}

/** Sends other programs' requests through the one loop, each under its caller's own account. */
export class ProxiedRequests {
  private readonly conversations: ExternalConversations;
  private readonly senders: LRUCache<string, Sender, Account>;

  constructor(private readonly ports: Ports) {
    this.conversations = new ExternalConversations(ports.worker);
    this.senders = new LRUCache({
      max: REMEMBERED_ACCOUNTS,
      // With no list of models the bundled table holds, and the server gets no request that the client did not make.
      memoMethod: (_id, _stale, { context: account }) => {
        const model = { ...ports.model, account: async () => account, listModels: async () => [] };
        return createSender({ ...ports, model }, ports.worker);
      },
    });
  }

  async send(request: ProxiedRequest, caller: ProxiedCaller): Promise<ProxiedResult> {
    const { account, model, body, bytes, booking } = request;
    const sender = this.senders.memo(account.id, { context: account });
    const { thoughts } = countingRulesOf(model, account.auth.startsWith('vertex'));
    const { conversation, close } = await this.conversations.open(account.id, body ?? {}, bytes, thoughts);
    const patience = new Patience(request, caller, this.ports);
    let current: ProxiedFit | undefined;
    let compression: ProxiedAttempt['compression'];
    let wasRecovered = false;
    let costUsd = 0;
    let usage: Usage | undefined;
    let failure: Failure | undefined;

    const generate = async (): Promise<ModelOutcome> => {
      caller.onAttempt(current!.attempt);
      const outcome = await caller.send(current!.contents);
      if (caller.hasRelayed()) close();
      usage = outcome.usage;
      failure = outcome.kind === 'failed' ? outcome.failure : undefined;
      const stated = usage?.input ?? (failure?.kind === 'overflow' ? failure.tokens : undefined);
      if (stated) conversation.noteServerCount(stated, current!.counted);
      const signature = outcome.parts.find((part) => part.thoughtSignature)?.thoughtSignature;
      if (signature && usage?.thinking) this.conversations.learnThoughts(signature, usage.thinking);
      return outcome;
    };

    try {
      const result = await sendWithRecovery(
        {
          purpose: 'proxy',
          ...booking,
          model,
          allowance: new Allowance(sender, { dailyCapOnly: true }),
          signal: patience.signal,
          progress: { tell: async () => undefined, show: (activity) => patience.note(activity) },
          fit: (limits) => this.fit(request, conversation, limits),
          beforeSend: async (fitted) => {
            wasRecovered ||= current !== undefined && fitted.counted < current.counted;
            compression ??= fitted.attempt.compression;
            current = fitted;
          },
          onInterrupted: async (sent) => void (costUsd = sent.costUsd ?? 0),
          hasRelayed: () => caller.hasRelayed(),
        },
        { ...sender, port: { ...sender.port, generate } },
      );
      if (result.kind === 'replied') costUsd = result.costUsd ?? 0;
      if (caller.hasRelayed()) {
        const attempt = { ...current!.attempt, compression: current!.attempt.compression ?? compression };
        return { kind: 'relayed', attempt, usage, costUsd, wasRecovered, hasFailed: failure !== undefined };
      }
      if (result.kind === 'failed') return { kind: 'failed', failure: result.failure };
      if (patience.excessMs === undefined) return { kind: 'stopped' };
      // The wait was for another attempt, so the client is told why the last one failed.
      return failure ? { kind: 'failed', failure } : { kind: 'mustWait', ms: patience.excessMs };
    } catch (error) {
      if (error instanceof CannotFit) return { kind: 'cannotFit', message: error.message };
      if (error instanceof SpendingRefused) return { kind: 'dailyCap', message: error.message };
      throw error;
    } finally {
      patience.end();
      // The day's total takes in this request now, so that the next does not wait for that.
      sender.ledger.today().catch(() => undefined);
      close();
    }
  }

  private async fit(
    { body, bytes }: ProxiedRequest,
    conversation: ExternalConversation,
    limits: Limits,
  ): Promise<ProxiedFit> {
    const { clock } = this.ports;
    const { model, budget } = limits;
    const started = clock.now();
    const { contents, turns, tokens, expected, scale, shrunkFrom, fits } = await conversation.fit(
      limits,
      started,
    );
    if (!fits) {
      const text = l10n.t(
        'The instructions, tools and newest step need {0} tokens, and at most {1} may be sent.',
        formatCount(tokens * scale),
        formatCount(budget.tokens),
      );
      const advice =
        budget.bound === 'cap'
          ? l10n.t('Raise the context cap.')
          : l10n.t('Start a new conversation, with fewer tools or shorter instructions.');
      throw new CannotFit({ level: 'error', text: `${text} ${advice}` });
    }
    // A body that cannot be read must still be paid for.
    const counted = body ? tokens : Math.min(Math.ceil(bytes / 3), budget.tokens);
    const hasTools = listOf(body?.tools).length > 0;
    const isText = turns.every(
      ({ parts, thoughts }) => thoughts === 0 && parts.every(({ json }) => 'text' in json),
    );
    const leftOutTokens = Math.max(0, Math.round((conversation.tokens - tokens) * scale));
    const fitted: Fitted = {
      request: { contents: [], maxOutputTokens: body && maxOutputTokensOf(body) },
      keepsOutputLimit: true,
      counted,
      thoughts: body ? expected - counted * limits.scale : 0,
      isInexact: !body || !limits.counting.perContent || hasTools || !isText || usesCachedContent(body),
      mediaBytes: mediaBytesIn(turns),
      leftOutTokens: leftOutTokens || undefined,
    };
    const compression = shrunkFrom && {
      before: { tokens: Math.round(shrunkFrom.tokens * scale), messages: shrunkFrom.turns },
      after: { tokens: expected, messages: turns.length },
      durationMs: clock.now() - started,
    };
    return {
      ...fitted,
      contents,
      attempt: {
        conversation: conversation.id,
        model,
        budget,
        tokens: expectedTokens(fitted, limits),
        leftOutTokens,
        hasTools,
        compression,
      },
    };
  }
}

/** Stops a call at once when it is about to wait past the time that its client allows. */
class Patience {
  readonly signal: AbortSignal;
  /** How much longer the call would have waited, once it has been stopped for that. */
  excessMs?: number;
  private readonly stop = new AbortController();
  private readonly deadline: number;
  private openEndedWait?: AbortController;

  constructor(
    request: ProxiedRequest,
    private readonly caller: Pick<ProxiedCaller, 'onWait'>,
    private readonly ports: Pick<Ports, 'clock'>,
  ) {
    this.deadline = ports.clock.now() + request.patienceMs;
    this.signal = this.stop.signal;
    // `AbortSignal.any` would keep a little memory for every request on Node 20.
    if (request.signal.aborted) this.stop.abort();
    request.signal.addEventListener('abort', () => this.stop.abort(), { once: true });
  }

  note(activity: Activity): void {
    const { clock } = this.ports;
    this.end();
    if (activity.kind === 'waiting') {
      if (activity.until > this.deadline) this.giveUp(activity.until - clock.now());
      else this.caller.onWait(activity.until);
    } else if (activity.kind === 'working') {
      // Other requests have reserved what is left of the cap, and may end at any moment.
      this.caller.onWait(this.deadline);
      this.openEndedWait = new AbortController();
      clock.sleep(Math.max(0, this.deadline - clock.now()), this.openEndedWait.signal).then(
        () => this.giveUp(1000),
        () => undefined,
      );
    }
  }

  end(): void {
    this.openEndedWait?.abort();
  }

  private giveUp(excessMs: number): void {
    this.excessMs = excessMs;
    this.stop.abort();
  }
}
