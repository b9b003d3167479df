import { markdown } from './blocks';

/** A file, and perhaps lines or a name in it, as a reply names it. Whether it exists is for the host to say. */
export interface Reference {
  path: string;
  lines?: [number, number];
  /** What is defined there, or a few words of the line. */
  name?: string;
}

const LONGEST_REFERENCE = 300;
/** `:12`, `:12:5`, `:12-20`, `#L12` or `#L12-L20`. */
const LINES = /(?::L?|#L)([1-9]\d{0,8})(?::\d+|[-–]L?([1-9]\d{0,8}))?$/;
const EXTENSION = /\.[a-z][a-z\d]*$/i;
/** `a.ts#Parser.parse`, `a.py::test_one`, `a.go:Run`, or `Makefile#install`. */
const NAMED = /^([^#]*?\.[a-z][a-z\d]*)(?:#(.+)|::?([\p{L}_$]\S*))$|^([^#\s]+)#(.+)$/iu;
const WORD = /[^\s()[\]{}<>,;"'`*，。、（）]+/g;

export function parseReference(text: string): Reference | undefined {
  if (text.length > LONGEST_REFERENCE || text.includes('://')) return undefined;
  const match = LINES.exec(text);
  const named = match ? null : NAMED.exec(text);
  const path = (named?.[1] ?? named?.[4] ?? text.slice(0, match?.index)).replace(/^(@(?=[^/]*$)|\.\/)/, '');
  const name = named?.[2] ?? named?.[3] ?? named?.[5];
  // In `src/C#/a.cs`, the sign is part of a folder's name.
  if (name) return name.startsWith('/') ? { path: text } : { path, name };
  if (!match) return EXTENSION.test(path) || /\/[^/]+$/.test(path) ? { path } : undefined;
  const first = Number(match[1]);
  return /\p{L}/u.test(path) ? { path, lines: [first, Math.max(first, Number(match[2] ?? 0))] } : undefined;
}

export interface Piece {
  text: string;
  reference?: Reference;
}

/** Cuts prose around the words that look like references. Joined, the pieces are the text. */
export function splitReferences(text: string): Piece[] {
  const pieces: Piece[] = [];
  let from = 0;
  for (const { 0: word, index } of text.matchAll(WORD)) {
    const bare = word.replace(/[.:!?]{1,3}$/, '');
    const reference = parseReference(bare);
    if (!reference) continue;
    pieces.push({ text: text.slice(from, index) }, { text: bare, reference });
    from = index + bare.length;
  }
  return [...pieces, { text: text.slice(from) }];
}

export type Destination =
  { kind: 'web'; url: string } | { kind: 'file'; reference: Reference } | { kind: 'none' };

/** Every other scheme is refused, since VS Code would run a `command:` link and hand a `vscode:` one to an extension. */
export function destinationOf(href: string): Destination {
  if (/^(https?:\/\/|mailto:)/i.test(href)) return { kind: 'web', url: href };
  const reference = parseReference(markdown.normalizeLinkText(href.replace(/^file:\/\//i, '')));
  return reference && !/^[a-z][\w+.-]+:/i.test(reference.path)
    ? { kind: 'file', reference }
    : { kind: 'none' };
}
