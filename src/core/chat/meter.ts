import { planCompression } from '../context/compression';
import { automaticGoal, defaultTarget } from '../context/compression-trigger';
import { countContext, largestOf } from '../context/count-context';
import type { Plan } from '../context/planner';
import { recallRoomOf } from '../context/recalled-passages';
import { ReadingProgress } from '../jobs/reading-progress';
import { readingTaskOf } from '../jobs/reading-requests';
import type { Summaries } from '../jobs/summaries';
import type { Transcript } from '../transcript/transcript';
import { toServerTokens, type Measurement, type Message, type Meter } from '../types';
import type { Billing } from '../usage/billing';
import { hasPrice, USUAL_REPLY_TOKENS } from '../usage/pricing';
import type { UsageLedger } from '../usage/usage-ledger';
import { tokensOf } from '../util';
import { yieldToEventLoop } from '../util/yield';
import type { ChatInput, ChatPlanner } from './chat-planner';
import { estimateAttachmentModes, estimateReadEverything } from './estimates';

/** Turns plans into the figures that the user sees. Every face gets them from here. */
export class ChatMeter {
  constructor(
    private readonly chat: string,
    private readonly transcript: Transcript,
    private readonly planner: ChatPlanner,
    private readonly summaries: Summaries,
    private readonly billing: Billing,
    private readonly ledger: UsageLedger,
  ) {}

  /** What sending the input's last question would carry and cost. */
  async measure(input: ChatInput): Promise<Measurement> {
    // Each of these stages passes every message of the chat.
    await yieldToEventLoop();
    await this.planner.inspect(input);
    await yieldToEventLoop();
    const plan = await this.planner.plan(input, { estimates: true });
    return {
      meter: await this.meterOf(plan, await this.costOf(plan), plan.state.question),
      attachments: estimateAttachmentModes(plan.state, input.errors, await this.billing.pricer()),
    };
  }

  /** Of a planned request, with the summary and the rest of Read everything that it still needs. */
  async costOf({ state, plannedTokens, missingSummary }: Plan): Promise<number> {
    const { model } = state.limits;
    const price = await this.billing.pricer();
    const task = state.findings ? undefined : readingTaskOf(state);
    const remaining = task && new ReadingProgress(task, this.transcript).remaining;
    return (
      price(model, { input: toServerTokens(plannedTokens, state.limits), output: USUAL_REPLY_TOKENS }) +
      (missingSummary ? await this.summaries.estimate(missingSummary) : 0) +
      (remaining ? estimateReadEverything(remaining, state, price).costUsd : 0)
    );
  }

  /** `draft` is the question, while it is not sent yet. */
  async meterOf(plan: Plan, costUsd: number, draft?: Message): Promise<Meter> {
    const { state } = plan;
    const { limits, focused } = state;
    await yieldToEventLoop();
    const { status: _status, shouldCompress: _shouldCompress, ...figures } = countContext(state, plan, draft);
    await yieldToEventLoop();
    const compressed = planCompression(state, {
      ...automaticGoal(state),
      depth: 'deep',
      targetTokens: defaultTarget(state),
    });
    const started = this.transcript.entries[0]?.at;
    const pricing = await this.billing.pricing();
    return {
      model: limits.model,
      insteadOf: limits.model === state.settings.model ? undefined : state.settings.model,
      tier: pricing.tier,
      assumesPrice: (pricing.tier !== 'free' && !hasPrice(pricing, limits.model)) || undefined,
      budget: limits.budget,
      ...figures,
      largest: largestOf(state, plan, draft),
      correction: limits.calibrated ? limits.scale : undefined,
      focusedTokens: toServerTokens(tokensOf(focused), limits),
      focusRoom: toServerTokens(plan.unfocused, limits) || undefined,
      recallRoom: plan.recalled ? undefined : toServerTokens(recallRoomOf(state), limits) || undefined,
      compressible: Math.max(0, toServerTokens(state.stable - compressed.stable, limits)),
      costUsd,
      usageLimits: await this.ledger.usageLimits(
        limits.model,
        pricing.tier === 'free' ? undefined : state.settings.dailyCapUsd,
      ),
      spentUsd: started === undefined ? 0 : await this.ledger.spentSince(started, this.chat),
    };
  }
}
