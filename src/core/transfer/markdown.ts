import { fenceFor } from '../retrieval/excerpts';

/** One line of text that Markdown shows as it stands. */
export function literal(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>&#~|]/g, '\\$&');
}

/** A code block whose fence is longer than any run of backticks in the code. */
export function fenced(code: string, language: string): string {
  const fence = fenceFor(code);
  return `${fence}${language}\n${code}\n${fence}`;
}

/** A reply that ends inside a code block would otherwise turn all later messages into code. */
export function closeFences(text: string): string {
  let open: { indent: string; fence: string } | undefined;
  for (const [, indent = '', fence = '', rest = ''] of text.matchAll(/^( {0,3})(`{3,}|~{3,})(.*)/gm)) {
    if (open) {
      if (fence.startsWith(open.fence) && rest.trim() === '') open = undefined;
    } else if (fence.startsWith('~') || !rest.includes('`')) {
      open = { indent, fence };
    }
  }
  return open ? `${text}\n${open.indent}${open.fence}` : text;
}
