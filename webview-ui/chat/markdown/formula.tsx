import { useLayoutEffect, useRef } from 'preact/hooks';
import temml from 'temml';

/** In ems and in points, so that no formula can cover the page. */
const MAX_SIZE: [number, number] = [20, 200];

/** Temml builds MathML elements, with no link or image among them. What it refuses is shown as it was written. */
export function Formula({ tex, source, displayMode }: { tex: string; source: string; displayMode: boolean }) {
  const holder = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    if (!holder.current) return;
    try {
      temml.render(tex, holder.current, { displayMode, throwOnError: true, maxSize: MAX_SIZE });
    } catch {
      holder.current.textContent = source;
    }
    // What scrolls must be in reach of the keyboard.
    if (holder.current.scrollWidth > holder.current.clientWidth) holder.current.tabIndex = 0;
  }, [source]);
  return (
    <span
      ref={holder}
      class={displayMode ? 'formula displayed' : 'formula'}
      tabIndex={displayMode ? 0 : undefined}
    />
  );
}
