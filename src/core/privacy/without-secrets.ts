import type { PrivacyRules, TokenizerPort } from '../ports';
import type { Entry, Message } from '../types';
import { MASK_VERSION } from '../util';
import { forEachWithPauses } from '../util/yield';
import { Masking } from './masking';

/** Notes in place, before an import is stored, which of its messages hold no credential. */
export async function markWithoutSecrets(
  entries: Entry[],
  worker: PrivacyRules & TokenizerPort,
): Promise<void> {
  const messages = entries.filter((entry): entry is Message => entry.kind === 'message' && !entry.reply);
  const masking = new Masking(worker);
  await masking.maskMessages(messages);
  await forEachWithPauses(messages, (message) => {
    if (masking.secretsIn(message).length === 0) message.maskVersion = MASK_VERSION;
  });
}
