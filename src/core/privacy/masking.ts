import type { CountedText } from '../context/plan-input';
import type { Originals, PrivacyRules, TokenizerPort } from '../ports';
import { textOf, type Message, type Reading } from '../types';
import { MASK_VERSION } from '../util';
import { hashOf } from '../util/hash';
import { yieldToEventLoop } from '../util/yield';
import { textsIn, withTexts } from './part-texts';

/** A long chat is masked in parts, so that the thread is never held for all of it. */
const BATCH_ITEMS = 2000;

/** A message, or another text in the form of one. */
export type Maskable = Pick<Message, 'parts' | 'tokens'>;

export function textOfMaskable({ parts, tokens }: Maskable): CountedText {
  return { text: textOf(parts), tokens };
}

/** Masks stored texts. Each is looked at once, since entries never change, and what needs no mask keeps its identity. */
export class Masking {
  private readonly masked = new WeakMap<object, { copy: object; secrets: string[] } | undefined>();
  private readonly maskables = new WeakMap<CountedText, Maskable>();
  private quotes = { key: '', masked: new WeakMap<object, Maskable>() };

  constructor(private readonly worker: PrivacyRules & TokenizerPort) {}

  /** An item with its credentials masked, once `maskMessages` or `maskReadings` has seen it. */
  resultOf<T extends object>(item: T): T {
    return (this.masked.get(item)?.copy ?? item) as T;
  }

  /** A summary or findings in the form of a message. */
  maskableOf(counted: CountedText): Maskable {
    const maskable = this.maskables.get(counted) ?? {
      parts: [{ text: counted.text }],
      tokens: counted.tokens,
    };
    this.maskables.set(counted, maskable);
    return maskable;
  }

  secretsIn(item: object): string[] {
    return this.masked.get(item)?.secrets ?? [];
  }

  async maskMessages(messages: Maskable[]): Promise<void> {
    await this.maskNew(
      messages,
      ({ parts }) => textsIn(parts).map((text) => ({ text, name: 'message' })),
      (message, texts) => this.rewrite(message, texts),
    );
  }

  /** Readings are masked when they are made. This is for those that older rules made, or an import brought. */
  async maskReadings(readings: Reading[]): Promise<void> {
    await this.maskNew(
      readings.filter(({ maskVersion }) => maskVersion !== MASK_VERSION),
      ({ excerpts }) => excerpts.map(({ text, path }) => ({ text, name: path })),
      async (reading, texts) => {
        const counts = await this.worker.count(
          texts.map((text, at) => (text === reading.excerpts[at]!.text ? '' : text)),
        );
        const excerpts = reading.excerpts.map((excerpt, at) =>
          counts[at] ? { ...excerpt, text: texts[at]!, tokens: counts[at] } : excerpt,
        );
        return { ...reading, excerpts };
      },
    );
  }

  /** Gives a function from each message to its form with neither credentials nor quotes. `causes` name all that is hidden. */
  async maskQuotes(
    messages: Maskable[],
    causes: string[],
    originals: () => Originals,
  ): Promise<<T extends Maskable>(message: T) => T> {
    if (causes.length === 0) return (message) => this.resultOf(message);
    const key = hashOf(causes.join('\n'));
    if (this.quotes.key !== key) this.quotes = { key, masked: new WeakMap() };
    const { masked } = this.quotes;
    const fresh = messages.map((message) => this.resultOf(message)).filter((message) => !masked.has(message));
    const before = fresh.map(({ parts }) => textsIn(parts));
    const after = fresh.length > 0 ? await this.worker.maskQuotes(before.flat(), originals()) : [];
    let next = 0;
    for (const [at, message] of fresh.entries()) {
      const texts = before[at]!.map(() => after[next++]!);
      const isSame = texts.every((text, index) => text === before[at]![index]);
      masked.set(message, isSame ? message : await this.rewrite(message, texts));
    }
    return <T extends Maskable>(message: T) =>
      (masked.get(this.resultOf(message)) ?? this.resultOf(message)) as T;
  }

  private async maskNew<T extends object>(
    items: T[],
    textsOf: (item: T) => { text: string; name: string }[],
    copyWith: (item: T, texts: string[]) => Promise<T>,
  ): Promise<void> {
    const fresh = items.filter((item) => !this.masked.has(item));
    for (let start = 0; start < fresh.length; start += BATCH_ITEMS) {
      await yieldToEventLoop();
      const batch = fresh.slice(start, start + BATCH_ITEMS);
      const before = batch.map(textsOf);
      const after = await this.worker.mask(before.flat());
      let next = 0;
      for (const [at, item] of batch.entries()) {
        const results = before[at]!.map(({ text }) => after[next++] ?? { text, secrets: [] });
        const secrets = results.flatMap((result) => result.secrets);
        const texts = results.map(({ text }) => text);
        this.masked.set(
          item,
          secrets.length > 0 ? { copy: await copyWith(item, texts), secrets } : undefined,
        );
      }
    }
  }

  private async rewrite<T extends Maskable>(message: T, texts: string[]): Promise<T> {
    const parts = withTexts(message.parts, texts);
    const [tokens = 0] = await this.worker.countParts([parts]);
    return { ...message, parts, tokens };
  }
}
