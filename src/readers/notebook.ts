import { countNewlines, safeCut } from '../core/retrieval/text';
import { counted, messageOf, phrase } from '../core/util';
import { withoutEncodedData } from './bulk';
import { allBytes } from './bytes';
import { decode, withLineFeeds } from './decode';
import { Unreadable, type Input, type TextBody } from './reader';
import { withoutColours, withUnreadable } from './text';

/** What is kept of a long output, in characters. A traceback ends with its cause, so the end counts too. */
const KEPT = { start: 1200, end: 800 };
/** In order of preference. HTML is the last resort, since it says the same as plain text in many more tokens. */
const TEXT_TYPES = ['text/markdown', 'text/plain', 'text/latex', 'application/json', 'text/html'];
/** What `text/plain` holds beside a rich output: `<Figure size 640x480 with 1 Axes>`. */
const PLACEHOLDER = /^<[^\n]*>$/;

type Fields = Record<string, unknown>;

/** A line of the text, or an output that may be cut. */
type Piece = string | { output: string; cell: number };

/** The cells of a Jupyter notebook, in order, each with its text output. */
export async function readNotebook(input: Input): Promise<TextBody> {
  // A notebook is UTF-8 by its specification, whatever encoding is set for other files.
  const { text, unreadable } = await decode(await allBytes(input));
  return withUnreadable(await bodyOfNotebook(text, input.mask), unreadable, {
    ...input,
    encoding: undefined,
  });
}

async function bodyOfNotebook(json: string, mask: Input['mask']): Promise<TextBody> {
  const { cells, language } = parseNotebook(json);
  const pieces: Piece[] = [
    `# Jupyter notebook${language && ` (${language})`}, ${counted(cells.length, 'cell')}\n`,
  ];
  for (const [index, cell] of cells.entries()) {
    const run = typeof cell.execution_count === 'number' ? `, run as [${cell.execution_count}]` : '';
    pieces.push(`\n# %% Cell ${index + 1}: ${joined(cell.cell_type)}${run}\n`);
    pieces.push(asLines(withoutEncodedData(joined(cell.source ?? cell.input)).text));
    const output = mergeStreams(listOf(cell.outputs)).map(describeOutput).join('');
    if (output) pieces.push(`# Output of cell ${index + 1}:\n`, { output, cell: index + 1 });
  }

  let masked = 0;
  const appendix: string[] = [];
  const shown: (string | { start: string; end: string; lines: number })[] = [];
  for (const piece of pieces) {
    if (typeof piece === 'string' || piece.output.length <= 1.5 * (KEPT.start + KEPT.end)) {
      shown.push(typeof piece === 'string' ? piece : piece.output);
      continue;
    }
    const { text, count } = await mask(piece.output);
    masked += count;
    appendix.push(`\n# All of the output of cell ${piece.cell}:\n${text}`);
    shown.push({ ...endsOf(text), lines: countNewlines(text) });
  }

  // The uncut outputs follow the cells in the full text, so that a line has one number in both.
  let line = shown.reduce(
    (sum, piece) =>
      sum + (typeof piece === 'string' ? countNewlines(piece) : countNewlines(piece.start + piece.end) + 1),
    0,
  );
  const text = shown
    .map((piece) => {
      if (typeof piece === 'string') return piece;
      const first = line + 3;
      line += piece.lines + 2;
      return `${piece.start}[… output cut; all of it is at lines ${first}-${line} for the read tool …]\n${piece.end}`;
    })
    .join('');
  const facts = { format: 'notebook', parts: cells.length } as const;
  if (appendix.length === 0) return { kind: 'text', text, facts };
  return {
    kind: 'text',
    text,
    facts,
    masked,
    source: () => [{ text: text + appendix.join(''), unreadable: 0 }],
  };
}

function parseNotebook(json: string): { cells: Fields[]; language: string } {
  let notebook: Fields;
  try {
    // Jupyter opens an empty file as a new notebook.
    notebook = json.trim() === '' ? { cells: [] } : fieldsOf(JSON.parse(json));
  } catch (error) {
    // The parser's message goes on to quote the file, which has not been masked.
    const place = /at position \d+/.exec(messageOf(error))?.[0];
    throw new Unreadable(phrase('a damaged notebook ({0})', `invalid JSON ${place ?? ''}`.trim()));
  }
  // Version 3 kept the cells in worksheets.
  const sheets = Array.isArray(notebook.worksheets) ? listOf(notebook.worksheets) : [notebook];
  if (!sheets.every(({ cells }) => Array.isArray(cells)))
    throw new Unreadable(phrase('not a Jupyter notebook, as it has no list of cells'));
  const { kernelspec, language_info: info } = fieldsOf(notebook.metadata);
  const language = joined(fieldsOf(info).name ?? fieldsOf(kernelspec).language);
  return { cells: sheets.flatMap(({ cells }) => listOf(cells)), language };
}

/** One line of a stream may be stored as several outputs. */
function mergeStreams(outputs: Fields[]): Fields[] {
  const merged: Fields[] = [];
  for (const output of outputs) {
    const last = merged.at(-1);
    if (output.output_type !== 'stream' || last?.output_type !== 'stream') merged.push({ ...output });
    else last.text = joined(last.text) + joined(output.text);
  }
  return merged;
}

function describeOutput(output: Fields): string {
  if (Array.isArray(output.traceback)) {
    const traceback = asOutput(output.traceback.map(joined).join('\n'));
    const error = joined(output.ename);
    return traceback.includes(error) ? traceback : traceback + asOutput(`${error}: ${joined(output.evalue)}`);
  }
  // Version 3 had no `data`, and named its types without the part before the slash.
  const data = output.data ? fieldsOf(output.data) : { 'text/plain': output.text, 'image/png': output.png };
  const types = Object.keys(data).filter((type) => data[type] !== undefined);
  const texts = TEXT_TYPES.filter((type) => types.includes(type)).map((type) => textOfType(type, data[type]));
  const picture = types.find((type) => /^(?:image|video|audio)\/|plotly|vega/.test(type));
  const rich = texts.find((text) => !PLACEHOLDER.test(text.trim()));
  if (!picture) return asOutput(rich ?? texts[0] ?? types.map((type) => `[${type}, left out]`).join('\n'));
  const caption = joined(data['text/plain']).trim();
  return asOutput(`[A plot or image (${picture}), left out]${caption && ` ${caption}`}`);
}

function textOfType(type: string, value: unknown): string {
  if (type === 'application/json') return JSON.stringify(value);
  if (type !== 'text/html') return joined(value);
  return joined(value)
    .replace(/<(script|style)\b[^]*?(?:<\/\1>|$)/gi, '')
    .replace(/<[^<>]*>/g, ' ')
    .replace(/\s+/g, ' ');
}

/** A progress bar redraws its line after each carriage return, and only the last drawing is ever seen. */
function asOutput(raw: string): string {
  const lines = raw
    .split(/\r*\n/)
    .map((line) => line.split('\r').findLast((drawing) => drawing !== '') ?? '');
  return asLines(withoutEncodedData(withoutColours(lines.join('\n'))).text);
}

function asLines(text: string): string {
  return text === '' || text.endsWith('\n') ? withLineFeeds(text) : `${withLineFeeds(text)}\n`;
}

function endsOf(output: string): { start: string; end: string } {
  const start = output.slice(0, safeCut(output, KEPT.start));
  const end = output.slice(safeCut(output, output.length - KEPT.end));
  return {
    start: start.slice(0, start.lastIndexOf('\n') + 1) || `${start}\n`,
    end: end.slice(end.indexOf('\n') + 1) || end,
  };
}

/** The format stores text as one string or as a list of lines. */
function joined(value: unknown): string {
  return [value]
    .flat()
    .filter((line) => typeof line === 'string')
    .join('');
}

function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.map(fieldsOf) : [];
}
