import { markdownTable } from '../support/table';
import type { Input } from './inputs';
import type { Server } from './server';

const FEATURES = {
  count: 'Count a folder',
  firstAsk: 'Ask about it',
  secondAsk: 'Ask again',
  grep: 'A `grep` step',
  pack: 'Pack it, or Copy Context',
  log: 'Ask about a log',
  import: 'Import a chat, and ask',
  export: 'Export it as Markdown',
  usage: 'Usage, or the dashboard',
  fits: "A program's request that fits",
  fitsAgain: 'Its next request',
  overflows: 'One that does not fit',
  overflowsAgain: 'Its next request',
};
const INTERFACES = ['Editor', 'CLI', 'Proxy', '`vscode.lm`'] as const;

export type Feature = keyof typeof FEATURES;
type Interface = (typeof INTERFACES)[number];

/** The cells of the table. */
export class Times {
  private readonly ms = new Map<string, number>();

  constructor(private readonly server: Server) {}

  /** Gives the functions that fill in one interface's cells for one input. */
  of(name: Interface, { size }: Input) {
    const set = (feature: Feature, ms: number) => void this.ms.set(`${feature} ${name} ${size}`, ms);
    const time = async (feature: Feature, work: () => Promise<unknown>) => {
      // The server would otherwise keep every large body.
      this.server.requests.length = this.server.log.length = 0;
      const start = performance.now();
      await work();
      set(feature, performance.now() - start);
    };
    return { set, time };
  }

  table(): string {
    const cell = (feature: string, name: Interface) =>
      ['small', 'large']
        .flatMap((size) => this.ms.get(`${feature} ${name} ${size}`) ?? [])
        .map((ms) => (ms / 1000).toFixed(2))
        .join(' / ');
    return markdownTable(
      ['Feature', ...INTERFACES],
      Object.entries(FEATURES).map(([feature, label]) => [
        label,
        ...INTERFACES.map((name) => cell(feature, name)),
      ]),
    );
  }
}
