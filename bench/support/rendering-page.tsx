import { render } from 'preact';
import { Markdown } from '../../webview-ui/chat/markdown/markdown';

const PIECES = 12;

/** What a reader can get from an element: its text, the numbers of its lists, and where its links go. */
function readable(root: HTMLElement): string {
  const numbers = Array.from(root.querySelectorAll('ol'), (list) =>
    Array.from(list.children, (_, index) => `${list.start + index}.`).join(''),
  );
  const targets = Array.from(root.querySelectorAll('a'), ({ title, textContent }) =>
    title === textContent ? '' : title,
  );
  return [root.textContent, ...numbers, ...targets].join(' ');
}

/** Draws a reply with the chat's own component, first piece by piece and then at once. */
function drawReply(text: string): { streamed: string; whole: string } {
  const root = document.body;
  for (let piece = 1; piece <= PIECES; piece++)
    render(<Markdown text={text.slice(0, Math.ceil((text.length * piece) / PIECES))} streaming />, root);
  const streamed = readable(root);
  render(null, root);
  render(<Markdown text={text} />, root);
  const whole = readable(root);
  render(null, root);
  return { streamed, whole };
}

Object.assign(window, { drawReply });
