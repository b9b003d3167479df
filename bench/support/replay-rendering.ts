import { join } from 'node:path';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { textOf, thinkingOf } from '../../src/core/types';
import { installChromium } from '../../test/editor/support/install-chromium';
import { OFFLINE_BROWSER } from '../../test/editor/support/sandbox';
import { repliedParts, type Recording } from './recordings';

const RULES = /^[ \t>|:*-]*$/gm;
const LINE_STARTS = /^[ \t>]*(?:#+ |[-*+] )?/gm;
const LINKS = /\[([^\]]*)\]\((http[^)]*)\)/g;
const FORMULAS = /\$\$[^$]+\$\$|\$[^\s$](?:[^$\n]*[^\s$])?\$(?!\d)/g;
const TEX = /\\(?:begin|end)\{\w+\*?\}|\\[a-z]+|[^\p{L}\p{N}]/giu;
const ITALIC_WORD = /(?<=\d)\*([a-z]+)\*(?!\w)/gi;
/** Any other star between two letters or digits is a product, and no emphasis. */
const SIGNS = /<br ?\/?>|\\(?=\W)|\*\*|(?<!\w)[*_]+(?=\S)|(?<=\S)[*_]+(?!\w)|~~|[`|]/g;

/** A text without the signs of Markdown and TeX, found apart from the parser, which is what is under test. */
function withoutMarkup(text: string): string {
  return text
    .replace(RULES, '')
    .replace(LINE_STARTS, '')
    .replace(LINKS, '$1 $2')
    .replace(FORMULAS, (formula) => formula.replace(TEX, ''))
    .replace(ITALIC_WORD, '$1')
    .replace(SIGNS, '');
}

/** The characters that a text has more often than what is shown of it. */
function lostOf(text: string, shown: string): string {
  const left = new Map<string, number>();
  for (const each of shown.normalize('NFKD')) left.set(each, (left.get(each) ?? 0) + 1);
  let lost = '';
  for (const each of withoutMarkup(text).normalize('NFKD').replace(/\s/g, '')) {
    const count = left.get(each) ?? 0;
    if (count === 0) lost += each;
    else left.set(each, count - 1);
  }
  return lost;
}

/** Draws each recorded reply and thought in Chromium, and names those of which something is not shown. */
export async function renderReplies(recordings: Recording[]): Promise<{ texts: number; damaged: string[] }> {
  const texts = recordings.flatMap((recording) =>
    [textOf, thinkingOf]
      .map((view) => ({ name: `${recording.path} #${recording.index}`, text: view(repliedParts(recording)) }))
      .filter(({ text }) => text.trim()),
  );
  const { outputFiles } = await build({
    entryPoints: [require.resolve('./rendering-page.tsx')],
    tsconfig: join(__dirname, '../../webview-ui/tsconfig.json'),
    banner: { js: 'const acquireVsCodeApi = () => ({ postMessage() {} });' },
    bundle: true,
    write: false,
  });
  const browser = await chromium.launch({ executablePath: await installChromium(), args: OFFLINE_BROWSER });
  try {
    const page = await browser.newPage();
    await page.addScriptTag({ content: outputFiles[0].text });
    const drawn = await page.evaluate(
      (all) => all.map((window as any).drawReply) as { streamed: string; whole: string }[],
      texts.map(({ text }) => text),
    );
    const damaged = texts.flatMap(({ name, text }, index) => {
      const { streamed, whole } = drawn[index];
      const lost = lostOf(text, whole);
      if (lost) return `${name}: not shown: ${lost}`;
      return streamed === whole ? [] : `${name}: drawn otherwise while it streams`;
    });
    return { texts: texts.length, damaged };
  } finally {
    await browser.close();
  }
}
