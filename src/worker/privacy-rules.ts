import type { PrivacyRules } from '../core/ports';
import type { Wording } from '../core/util';
import { hiddenCheck, hiddenReason } from '../files/hidden';
import { findSecrets, replaceSecrets } from '../files/mask';
import { createPause } from '../files/pause';
import { maskQuotes } from '../files/quotes';

export const privacyRules: PrivacyRules = {
  findHidden: async (queries, exclude) =>
    queries.map(({ folder, paths }) => {
      const reasonFor = folder
        ? hiddenCheck(folder, exclude, { walked: true })
        : (path: string) => hiddenReason(path, exclude);
      const hidden = new Map<string, Wording>();
      for (const path of paths) {
        const reason = reasonFor(path);
        if (reason) hidden.set(path, reason);
      }
      return hidden;
    }),

  async mask(texts) {
    const pause = createPause();
    const results = [];
    for (const { text, name } of texts) {
      const ranges = await findSecrets(text, name, pause);
      const secrets = ranges.map((range) => text.slice(...range));
      results.push(ranges.length > 0 ? { text: replaceSecrets(text, ranges).text, secrets } : undefined);
    }
    return results;
  },

  maskQuotes: (texts, originals) => maskQuotes(texts, originals, createPause()),
};
