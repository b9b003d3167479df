import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Intent, Update } from '../../src/protocol/chat';
import { openChannel } from '../shared/channel';

export const { post, listen } = openChannel<Intent, Update>();

type UpdateOf<Kind> = Extract<Update, { kind: Kind }>;

/** For updates that concern one component alone, such as the answer to something that it asked. */
export function useUpdate<Kind extends Update['kind']>(
  kind: Kind,
  listener: (update: UpdateOf<Kind>) => void,
): void {
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => {
    const isWanted = (update: Update): update is UpdateOf<Kind> => update.kind === kind;
    return listen((update) => isWanted(update) && latest.current(update));
  }, [kind]);
}
