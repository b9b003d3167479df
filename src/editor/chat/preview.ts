import type { Source } from '../../core/common';
import type { Preview } from '../../protocol/chat';

const PREVIEW_CHARACTERS = 2000;
/** The formats that both Gemini and a webview take, by the start of their base64. */
const IMAGES = { iVBORw0K: 'png', '/9j/': 'jpeg', UklGR: 'webp' };

export function previewOf(source: Source): Preview | undefined {
  if (source.kind === 'path') return undefined;
  if (source.kind === 'text') {
    const more = source.text.length > PREVIEW_CHARACTERS ? '…' : '';
    return { kind: 'text', start: source.text.slice(0, PREVIEW_CHARACTERS) + more };
  }
  const format = Object.entries(IMAGES).find(([start]) => source.data.startsWith(start))?.[1];
  return format ? { kind: 'image', address: `data:image/${format};base64,${source.data}` } : undefined;
}
