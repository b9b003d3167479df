import * as l10n from '@vscode/l10n';
import type { Token } from 'markdown-it';
import { type ComponentChild, type ComponentChildren, h } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { Icon } from '../../shared/icon';
import { type Block, isUnclosed, parseBlocks, type Parsed } from './blocks';
import { CodeBlock } from './code-block';
import { FileLink, Linked } from './file-link';
import { Formula } from './formula';
import { destinationOf, parseReference } from './references';

// Tokens become elements directly. No text from a reply is ever parsed as HTML.

/** Blocks are drawn in groups, so that a frame of a long reply passes over settled ones many at a time. */
const GROUP_BLOCKS = 24;

interface Setting {
  /** The reply's tokens before one of them, which often say where a block of code goes. */
  before: (token: Token) => Token[];
  streaming: boolean;
}

function link(href: string, children: ComponentChildren): ComponentChild {
  const destination = destinationOf(href);
  if (destination.kind === 'none') return children;
  if (destination.kind === 'file') return <FileLink reference={destination.reference}>{children}</FileLink>;
  return (
    <a href={destination.url} title={destination.url}>
      {children}
    </a>
  );
}

function container(opening: Token, children: ComponentChild[]): ComponentChild {
  if (opening.hidden) return children;
  switch (opening.type) {
    case 'link_open':
      return link(String(opening.attrGet('href')), children);
    case 'heading_open':
      // A reply's headings may start at any level, and the page's outline must not skip one.
      return <h2 class={opening.tag}>{children}</h2>;
    case 'ordered_list_open':
      return <ol start={Number(opening.attrGet('start') ?? 1)}>{children}</ol>;
    case 'alert_open':
      return (
        <blockquote>
          <strong>{(opening.meta as { title: string }).title}</strong>
          {children}
        </blockquote>
      );
    case 'table_open':
      return <table tabIndex={0}>{children}</table>;
    default:
      // The only style that the parser gives is a column's alignment.
      return h(opening.tag, { style: opening.attrGet('style') }, children);
  }
}

function leaf(token: Token, setting: Setting, inLink: boolean): ComponentChild {
  const { content } = token;
  switch (token.type) {
    case 'inline':
      return draw(token.children ?? [], setting);
    case 'fence':
    case 'code_block':
      return (
        <CodeBlock
          code={content.replace(/\n$/, '')}
          info={token.info}
          earlier={() => setting.before(token)}
          streaming={setting.streaming}
          isCut={isUnclosed(token)}
        />
      );
    case 'code_inline': {
      const reference = inLink ? undefined : parseReference(content);
      const code = <code>{content}</code>;
      return reference ? <FileLink reference={reference}>{code}</FileLink> : code;
    }
    case 'math_inline':
      return <Formula tex={content} source={token.info} displayMode={token.block} />;
    case 'task': {
      const isDone = token.markup !== ' ';
      return (
        <span class="task" role="img" aria-label={isDone ? l10n.t('Done') : l10n.t('To do')}>
          <Icon name={isDone ? 'pass' : 'circle-large'} />
        </span>
      );
    }
    case 'image': {
      // Loading an image would send its address, which the model chose, to whoever serves it.
      const source = String(token.attrGet('src'));
      return inLink ? content : link(source, content || source);
    }
    case 'softbreak':
    case 'hardbreak':
    case 'hr':
      return h(token.tag, {});
    default:
      if (inLink) return content;
      // Markdown has no other way to break a line in a table's cell, so Gemini often writes this tag.
      return content
        .split(/<br ?\/?>/)
        .map((line, index) => [index > 0 && h('br', {}), <Linked text={line} />]);
  }
}

function draw(tokens: Token[], setting: Setting): ComponentChild[] {
  const root: ComponentChild[] = [];
  const open: { token: Token; children: ComponentChild[] }[] = [];
  const add = (child: ComponentChild) => (open.at(-1)?.children ?? root).push(child);
  let inLink = false;
  for (const token of tokens) {
    if (token.tag === 'a') inLink = token.nesting === 1;
    const closed = token.nesting === -1 ? open.pop() : undefined;
    if (closed) add(container(closed.token, closed.children));
    else if (token.nesting === 1) open.push({ token, children: [] });
    else add(leaf(token, setting, inLink));
  }
  return root;
}

function BlockView({ block, before, streaming }: { block: Block } & Setting) {
  return useMemo(() => <>{draw(block.tokens, { before, streaming })}</>, [block, streaming]);
}

function Group({ blocks, start, before, streaming }: { blocks: Block[]; start: number } & Setting) {
  const group = blocks.slice(start, start + GROUP_BLOCKS);
  const firstOpen = streaming ? Math.min(blocks.length - 2 - start, GROUP_BLOCKS) : GROUP_BLOCKS;
  return useMemo(
    () => (
      <div class="blocks">
        {group.map((block, index) => (
          <BlockView key={block.offset} block={block} before={before} streaming={index >= firstOpen} />
        ))}
      </div>
    ),
    [group.at(-1), firstOpen],
  );
}

export function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }) {
  const parsed = useRef<Parsed | undefined>(undefined);
  if (parsed.current?.text !== text)
    parsed.current = parseBlocks(text, streaming ? parsed.current : undefined);
  const { blocks } = parsed.current;
  const before = (token: Token) => {
    const tokens = parsed.current?.blocks.flatMap((block) => block.tokens) ?? [];
    return tokens.slice(0, Math.max(0, tokens.indexOf(token)));
  };
  return (
    <div class="markdown">
      {Array.from({ length: Math.ceil(blocks.length / GROUP_BLOCKS) }, (_, index) => (
        <Group
          key={index}
          blocks={blocks}
          start={index * GROUP_BLOCKS}
          before={before}
          streaming={streaming}
        />
      ))}
    </div>
  );
}
