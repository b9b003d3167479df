import { hierarchy, treemap } from 'd3-hierarchy';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatShort, isLeftOut, type TokenNode } from '../../src/core/common';

const HEIGHT = 300;
const LABEL_HEIGHT = 20;
const LEAST_LABEL_WIDTH = 44;
const TONES = ['messages', 'attachments', 'pins', 'summary', 'toolResults', 'draft'];

interface TreemapProps {
  folder: TokenNode;
  leftOut: readonly string[];
  onOpen: (path: string) => void;
}

/** Two levels of a folder, by area. The list beside it does all that this does, so screen readers pass it over. */
export function Treemap({ folder, leftOut, onOpen }: TreemapProps) {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(box.current?.clientWidth ?? 0));
    observer.observe(box.current!);
    return () => observer.disconnect();
  }, []);

  const root = hierarchy(folder).sum(({ children, tokens, rest }) =>
    children?.length ? (rest?.tokens ?? 0) : tokens,
  );
  const cells = treemap<TokenNode>()
    .size([width, HEIGHT])
    .round(true)
    .paddingInner(({ depth }) => (depth === 0 ? 3 : 1))
    .paddingOuter(({ depth }) => (depth === 0 ? 0 : 2))
    .paddingTop(({ depth, y0, y1 }) => (depth === 0 ? 0 : Math.min(LABEL_HEIGHT, y1 - y0)))(root)
    .descendants()
    .filter(({ depth, x0, x1, y0, y1 }) => depth > 0 && x1 - x0 >= 2 && y1 - y0 >= 2);
  return (
    <div ref={box} class="treemap" style={{ height: `${HEIGHT}px` }} aria-hidden="true">
      {cells.map(({ data, parent, depth, x0, x1, y0, y1 }) => {
        const top = depth === 1 ? data : parent!.data;
        const tone = TONES[folder.children!.indexOf(top) % TONES.length];
        return (
          <div
            key={data.path}
            class={`cell ${tone} ${isLeftOut(data.path, leftOut) ? 'left-out' : ''}`}
            style={{ left: `${x0}px`, top: `${y0}px`, width: `${x1 - x0}px`, height: `${y1 - y0}px` }}
            title={`${data.path} · ${formatShort(data.tokens)}`}
            onClick={() => onOpen(top.path)}
          >
            {x1 - x0 >= LEAST_LABEL_WIDTH && y1 - y0 >= LABEL_HEIGHT && (
              <span class="clip">
                {depth === 1 ? <strong>{data.name}</strong> : data.name} {formatShort(data.tokens)}
              </span>
            )}
          </div>
        );
      })}
    </div>
  );
}
