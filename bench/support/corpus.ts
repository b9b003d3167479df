import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf } from '../../src/files/hash';

const root = join(__dirname, '..', '..');

const MESSAGE_LENGTH = 4000;
const LENGTH_OF_KIND = 1_200_000;
/** So that no one file stands for its whole kind. */
const LENGTH_OF_FILE = 300_000;

const translations = (locale: string) =>
  new RegExp(`/${locale}(/diagnosticMessages\\.generated)?\\.json$`, 'i');

/** The values of a file of translations, without its English keys. */
function valuesOf(json: string): string {
  const values: string[] = [];
  JSON.parse(json, (_key, value) => typeof value === 'string' && values.push(value));
  return values.join('\n');
}

const KINDS: { kind: string; path: RegExp; read?: (text: string) => string }[] = [
  { kind: 'English documentation', path: /\/readme\.md$/i },
  { kind: 'TypeScript', path: /\.ts$/ },
  { kind: 'JavaScript', path: /\/(lib|src)\/[\w/-]+\.js$/ },
  { kind: 'minified JavaScript', path: /\.min\.js$/ },
  { kind: 'lockfile', path: /^package-lock\.json$/ },
  { kind: 'CSV', path: /\.csv$/ },
  { kind: 'Korean', path: translations('ko'), read: valuesOf },
  { kind: 'Chinese', path: translations('zh[-_]cn'), read: valuesOf },
  { kind: 'Japanese', path: translations('ja'), read: valuesOf },
  { kind: 'Russian', path: translations('ru'), read: valuesOf },
];

/** Ten kinds of real text from the installed packages, cut into messages. The lockfile fixes the sample. */
export function readCorpus(): { kind: string; messages: string[] }[] {
  const paths = readdirSync(join(root, 'node_modules'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) =>
      join(entry.parentPath, entry.name)
        .slice(root.length + 1)
        .replaceAll('\\', '/'),
    )
    .concat('package-lock.json');

  return KINDS.map(({ kind, path: pattern, read = (text) => text }) => {
    const shuffled = paths
      .filter((path) => pattern.test(path))
      .sort((a, b) => hashOf(a).localeCompare(hashOf(b)));
    // Packages are often installed twice, and repeated text would flatter a cache.
    const texts = new Set<string>();
    let length = 0;
    for (const path of shuffled) {
      if (length >= LENGTH_OF_KIND) break;
      const text = read(readFileSync(join(root, path), 'utf8')).slice(0, LENGTH_OF_FILE);
      if (!texts.has(text)) length += text.length;
      texts.add(text);
    }
    const messages = [...texts].join('\n').match(new RegExp(`[^]{1,${MESSAGE_LENGTH}}`, 'gu'));
    if (!messages) throw new Error(`The installed packages hold no text of the kind "${kind}".`);
    return { kind, messages };
  });
}
