import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { post, useUpdate } from '../host';
import type { Conversation, State } from '../state';

const NEAR_END_PX = 24;
const NEXT_PAGE_PX = 300;

function itemsIn(scroller: HTMLElement | null): HTMLElement[] {
  return [...(scroller?.querySelectorAll<HTMLElement>('[data-item]') ?? [])];
}

function roomBelow({ scrollHeight, scrollTop, clientHeight }: HTMLElement): number {
  return scrollHeight - scrollTop - clientHeight;
}

/** Follows the end of the chat until the user scrolls away, turns pages, and keeps the place while it does. */
export function useScrolling(conversation: Conversation, reveal: State['reveal']) {
  const { items, earlier, later } = conversation;
  const scroller = useRef<HTMLDivElement>(null);
  const place = useRef({ following: true, top: 0, paging: false }).current;
  const [away, setAway] = useState(false);

  const follow = (following: boolean) => {
    place.following = following;
    setAway(!following);
  };
  const keepUp = () => {
    const element = scroller.current;
    if (!element || !place.following) return;
    element.scrollTop = element.scrollHeight;
    place.top = element.scrollTop;
  };
  const turn = (toward: 'earlier' | 'later') => {
    if (place.paging) return;
    place.paging = true;
    follow(false);
    post({ kind: 'page', toward });
  };
  const toLatest = () => {
    follow(true);
    if (later > 0) post({ kind: 'page', toward: 'latest' });
    else keepUp();
  };
  useUpdate('accepted', toLatest);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    const observer = new ResizeObserver(() => {
      if (later === 0 && roomBelow(element) < NEAR_END_PX) follow(true);
      keepUp();
    });
    for (const target of [element, ...element.children]) observer.observe(target);
    return () => observer.disconnect();
  }, [later, reveal]);

  // This is read before the new items are drawn. The browser's own anchoring does nothing at the very top.
  const anchor = useMemo(() => {
    const element = itemsIn(scroller.current).find((item) => item.getBoundingClientRect().bottom > 0);
    return element && { element, top: element.getBoundingClientRect().top };
  }, [items]);
  useLayoutEffect(() => {
    place.paging = false;
    if (place.following) keepUp();
    else if (anchor?.element.isConnected)
      scroller.current?.scrollBy(0, anchor.element.getBoundingClientRect().top - anchor.top);
  }, [items]);

  useLayoutEffect(() => {
    const target = reveal?.id && itemsIn(scroller.current).find((item) => item.dataset.item === reveal.id);
    if (!target) return;
    follow(false);
    target.scrollIntoView({ block: 'start' });
    target.focus({ preventScroll: true, focusVisible: true });
  }, [reveal]);

  const onScroll = ({ currentTarget: element }: { currentTarget: HTMLElement }) => {
    const { scrollTop } = element;
    const below = roomBelow(element);
    const wentUp = scrollTop < place.top;
    place.top = scrollTop;
    // Text that arrives also leaves the end behind, so only a move upward stops the following.
    if (below < NEAR_END_PX && later === 0) follow(true);
    else if (wentUp && later === 0) follow(false);
    if (wentUp && earlier > 0 && scrollTop < NEXT_PAGE_PX) turn('earlier');
    if (!wentUp && later > 0 && below < NEXT_PAGE_PX) turn('later');
  };

  return { scroller, away, onScroll, turn, toLatest, hold: () => follow(false) };
}
