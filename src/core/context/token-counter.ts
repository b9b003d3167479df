import type { TokenizerPort } from '../ports';
import { countableText, textOf, type Message, type Part } from '../types';
import { MEDIA_NOTE, STUB } from './prompts';

interface Sized {
  parts: Part[];
  tokens: number;
}

const REMEMBERED_TEXTS = 32;

/** Counts and shortens messages. It caches the results, since every plan asks about the same things. */
export class TokenCounter {
  private readonly counts = new Map<string, number>();
  private readonly shortened = new WeakMap<Message, { room: number; sized: Sized }>();

  constructor(private readonly tokenizer: TokenizerPort) {}

  /** For short texts that recur, such as instructions and headings. */
  async count(text: string): Promise<number> {
    const tokens = this.counts.get(text) ?? (await this.tokenizer.count([text]))[0] ?? 0;
    if (this.counts.size >= REMEMBERED_TEXTS) this.counts.clear();
    this.counts.set(text, tokens);
    return tokens;
  }

  async sizeOf(parts: Part[]): Promise<Sized> {
    return { parts, tokens: (await this.tokenizer.countParts([parts]))[0] ?? 0 };
  }

  /** A message's start and end, without media, within `room`. Tool results stay results, as stubs at the least. */
  async shorten(message: Message, room: number): Promise<Sized> {
    const known = this.shortened.get(message);
    if (known?.room === room) return known.sized;
    const results = message.parts.filter((part) => part.functionResponse);
    const sized = await (results.length > 0
      ? this.shortenResults(results, room)
      : this.shortenText(message, room));
    this.shortened.set(message, { room, sized });
    return sized;
  }

  private async shortenText({ parts }: Message, room: number): Promise<Sized> {
    const note = parts.some((part) => part.inlineData) ? MEDIA_NOTE : '';
    const { text, tokens } = await this.tokenizer.abridge(note + textOf(parts), room);
    return { parts: text ? [{ text }] : [], tokens };
  }

  private async shortenResults(results: Part[], room: number): Promise<Sized> {
    const withOutputs = (outputs: string[]) =>
      this.sizeOf(
        results.map(({ functionResponse }, index) => ({
          functionResponse: { name: '', ...functionResponse, response: { output: outputs[index] || STUB } },
        })),
      );
    const stubs = await withOutputs([]);
    // Quoting a text as JSON adds tokens that cannot be known beforehand, so the share shrinks until it fits.
    for (let share = (room - stubs.tokens) / results.length; share >= 20; share *= 0.7) {
      const cuts = await Promise.all(
        results.map((part) => this.tokenizer.abridge(outputOf(part), Math.floor(share))),
      );
      const sized = await withOutputs(cuts.map(({ text }) => text));
      if (sized.tokens <= room) return sized;
    }
    return stubs;
  }
}

function outputOf(part: Part): string {
  const { output, ...rest } = part.functionResponse?.response ?? {};
  return typeof output === 'string' && Object.keys(rest).length === 0 ? output : countableText(part);
}

/** A message as plain text, for searching and summarising. */
export function plainTextOf({ parts }: Message): string {
  const pieces = parts.map((part) => {
    if (part.functionCall) return `\n[Called ${countableText(part)}]\n`;
    if (part.functionResponse) return `\n[Result of ${part.functionResponse.name}]\n${outputOf(part)}\n`;
    return part.inlineData ? `\n[${part.inlineData.mimeType}]\n` : countableText(part);
  });
  return pieces.join('');
}
