type KeyPress = Pick<KeyboardEvent, 'key' | 'shiftKey' | 'altKey' | 'isComposing' | 'keyCode'>;

/**
 * While an input method is composing, Enter, Escape and the arrows belong to it. The Enter that ends a
 * composition can arrive after `isComposing` is cleared, and is then known by its key code alone.
 */
export function isComposing(event: KeyPress): boolean {
  return event.isComposing || event.keyCode === 229;
}

export function isSubmit(event: KeyPress): boolean {
  return event.key === 'Enter' && !event.shiftKey && !event.altKey && !isComposing(event);
}

export function isEscape(event: KeyPress): boolean {
  return event.key === 'Escape' && !isComposing(event);
}

/** VS Code is told of a webview's keys, but cannot stop them, so the second key of Ctrl+K G would be typed too. */
export function swallowChords(): void {
  let isInChord = false;
  const modifier = navigator.userAgent.includes('Macintosh') ? 'metaKey' : 'ctrlKey';
  window.addEventListener('blur', () => (isInChord = false));
  document.addEventListener('keydown', (event) => {
    if (['Shift', 'Control', 'Alt', 'Meta'].includes(event.key)) return;
    if (isInChord) event.preventDefault();
    isInChord = !isInChord && event.code === 'KeyK' && event[modifier] && !event.shiftKey && !event.altKey;
  });
}

/** For the capture phase, around buttons whose action must not run twice. */
export function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation();
}
