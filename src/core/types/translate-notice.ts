import { translate } from '../util';
import type { Notice, RawNotice } from './notice';

export function translateNotice({ level, text, detail, list, actions }: RawNotice): Notice {
  return {
    level,
    text: translate(text),
    ...(detail !== undefined && { detail: translate(detail) }),
    ...(list && { list: list.map(translate) }),
    ...(actions && {
      actions: actions.map((action) =>
        'label' in action ? { ...action, label: translate(action.label) } : action,
      ),
    }),
  };
}
