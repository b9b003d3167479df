import type { Chip, Panel, ShownItem, Streamed, Update } from '../../src/protocol/chat';

export interface Conversation {
  items: ShownItem[];
  earlier: number;
  later: number;
  streamed?: Streamed;
}

/** The page's copy of what the host has told it. */
export interface State {
  chat: string;
  /** As it was when the page loaded. From then on the message box holds it. */
  draft: string;
  panel: Panel;
  /** Missing until the first items arrive, so that a long chat does not open on the welcome text. */
  conversation?: Conversation;
  chips: Chip[];
  prompts: string[];
  /** A new object at each request, so that the same place can be asked for twice. */
  reveal?: { id?: string };
}

export function reduce(state: State | undefined, update: Update): State | undefined {
  if (update.kind === 'snapshot')
    return { chat: update.chat, draft: update.draft, panel: update.panel, chips: [], prompts: [] };
  if (!state) return undefined;
  const { conversation } = state;
  switch (update.kind) {
    case 'panel':
      return { ...state, panel: update.panel };
    case 'chips':
      return { ...state, chips: update.chips };
    case 'prompts':
      return { ...state, prompts: update.prompts };
    case 'reveal':
      return { ...state, reveal: { id: update.id } };
    case 'items': {
      const { ids, changed, earlier, later } = update.page;
      const known = new Map([...(conversation?.items ?? []), ...changed].map((item) => [item.id, item]));
      const items = ids.flatMap((id) => known.get(id) ?? []);
      const streamed = update.streamEnded ? undefined : conversation?.streamed;
      return { ...state, conversation: { items, earlier, later, streamed } };
    }
    case 'stream': {
      const { text = '', thinking = '' } = conversation?.streamed ?? {};
      const streamed = { text: text + update.added.text, thinking: thinking + update.added.thinking };
      return { ...state, conversation: conversation && { ...conversation, streamed } };
    }
    // The components that asked for these listen for them.
    case 'accepted':
    case 'editing':
    case 'suggestions':
    case 'symbols':
    case 'step':
    case 'preview':
    case 'filesFound':
    case 'coverage':
      return state;
  }
}
