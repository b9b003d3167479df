import type { Line } from './lines';

const LONGEST_OMISSION = 200;
const COMMENT = /^\{?\s*(?:\/\/+|\/\*+|#|--|<!--|;)\s*(.*?)\s*(?:\*\/|-->)?\s*\}?$/;
const ELLIPSIS = /^[([]?(?:\.{3}|…)|(?:\.{3}|…)[)\]]?$/;
const OLD_CODE =
  /\b(?:existing|unchanged|rest of|remaining|other \w+s|previous (?:code|\w+s)|original (?:code|\w+s)|as before|omitted|same as)\b/i;
/** These say the same without an ellipsis. */
const WHOLE_PHRASES =
  /^\(?(?:(?:keep |your |the )?existing \w+(?: here| goes here)?|(?:the )?rest of (?:the |your )?(?:code|file|function|method|class|component)\b.*|.*\b(?:code|logic|methods|functions) (?:remains?|stays?) (?:the same|unchanged))\.?\)?$/i;

/** A new line that stands for code which the model did not write out, such as `// ... existing code`. */
export function findOmission(old: Line[], fresh: Line[]): string | undefined {
  const [before, after] = [old, fresh].map((lines) => new Set(lines.map(({ body }) => body)));
  const removesCode = old.some(({ body }) => body && !after?.has(body));
  return fresh.find(({ body }) => {
    if (before?.has(body) || body.length > LONGEST_OMISSION) return false;
    const comment = COMMENT.exec(body)?.[1];
    const words = comment ?? body;
    if (comment !== undefined && WHOLE_PHRASES.test(comment)) return true;
    if (!ELLIPSIS.test(words)) return false;
    // Examples in comments use a bare ellipsis too, so that counts only in place of code.
    if (!/\p{L}/u.test(words)) return removesCode && comment !== undefined;
    return OLD_CODE.test(words) && (comment !== undefined || /^(?:\.{3}|…) /.test(body));
  })?.body;
}
