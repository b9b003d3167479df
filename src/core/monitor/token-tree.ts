/** A file, or a folder with all that is in it. */
export interface TokenNode {
  name: string;
  /** From the root, with forward slashes. */
  path: string;
  tokens: number;
  files: number;
  /** How many of its files the last answer was given whole, and how many in part or in outline. */
  whole: number;
  partial: number;
  /** Missing for a file. Largest first. */
  children?: TokenNode[];
  /** What the children that were not listed hold together. */
  rest?: { count: number; tokens: number };
}

type Branch = Omit<TokenNode, 'children' | 'rest'> & { children?: Map<string, Branch> };

/** Sums files' tokens by folder. */
export class TokenTree {
  private readonly root: Branch = {
    name: '',
    path: '',
    tokens: 0,
    files: 0,
    whole: 0,
    partial: 0,
    children: new Map(),
  };

  add(path: string, tokens: number, sent?: 'whole' | 'partial'): void {
    const count = (node: Branch) => {
      node.tokens += tokens;
      node.files++;
      if (sent) node[sent]++;
    };
    let node = this.root;
    count(node);
    for (const name of path.split('/').filter(Boolean)) {
      const siblings = (node.children ??= new Map<string, Branch>());
      const fullPath = node.path ? `${node.path}/${name}` : name;
      node = siblings.get(name) ?? { name, path: fullPath, tokens: 0, files: 0, whole: 0, partial: 0 };
      siblings.set(name, node);
      count(node);
    }
  }

  has(path: string): boolean {
    return this.find(path) !== undefined;
  }

  tokensIn(path: string): number {
    return this.find(path)?.tokens ?? 0;
  }

  /** A folder with as many levels below it as `most` has numbers, and at most that many children at each. */
  view(path: string, most: readonly number[]): TokenNode {
    return viewOf(this.find(path) ?? this.root, most);
  }

  private find(path: string): Branch | undefined {
    let node: Branch | undefined = this.root;
    for (const name of path.split('/').filter(Boolean)) node = node?.children?.get(name);
    return node;
  }
}

function viewOf({ children, ...node }: Branch, [count = 0, ...deeper]: readonly number[]): TokenNode {
  if (!children) return node;
  if (count === 0) return { ...node, children: [] };
  const sorted = [...children.values()].sort((a, b) => b.tokens - a.tokens || (a.name < b.name ? -1 : 1));
  const listed = sorted.slice(0, count).map((child) => viewOf(child, deeper));
  const tokens = listed.reduce((left, child) => left - child.tokens, node.tokens);
  return {
    ...node,
    children: listed,
    ...(sorted.length > count && { rest: { count: sorted.length - count, tokens } }),
  };
}
