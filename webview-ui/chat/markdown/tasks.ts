import type { StateCore } from 'markdown-it';

/** Puts a `task` token, whose `markup` is what stood between the brackets, before the text of each task. */
export function taskRule({ tokens, Token }: StateCore): void {
  for (const [index, { children }] of tokens.entries()) {
    const first = tokens[index - 2]?.type === 'list_item_open' ? children?.[0] : undefined;
    const markup = first?.type === 'text' ? /^\[([ x])\] /i.exec(first.content)?.[1] : undefined;
    if (!first || !markup) continue;
    first.content = first.content.slice('[ ] '.length);
    children?.unshift(Object.assign(new Token('task', 'input', 0), { markup }));
  }
}
