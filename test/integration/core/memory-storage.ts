import { entrySchema } from '../../../src/core/types/entries';
import { ledgerRecordSchema } from '../../../src/core/types/records';

const stored = (value) => JSON.parse(JSON.stringify(value));

/** The storage ports with no disk. All that is written must pass the schemas that a real log is read with. */
export function memoryStorage() {
  const logs = new Map();
  const values = new Map();
  const records = [];
  const memory = {
    get: async (key) => values.get(key),
    set: async (key, value) => void values.set(key, stored(value)),
  };
  return {
    records,
    chats: {
      list: async () => [],
      exists: async (id) => logs.has(id),
      delete: async (id) => void logs.delete(id),
      open(id) {
        let seen = 0;
        return {
          async read(onEntry) {
            const entries = (logs.get(id) ?? []).slice(seen);
            seen += entries.length;
            for (const entry of entries) onEntry?.(entry);
            return { entries, problems: [] };
          },
          async append(entries) {
            const log = logs.get(id) ?? [];
            for (const entry of entries) log.push(entrySchema.parse(stored(entry)));
            logs.set(id, log);
            seen = log.length;
          },
          lock: async () => async () => {},
        };
      },
    },
    ledger: {
      append: async (record) => void records.push(ledgerRecordSchema.parse(stored(record))),
      read: async (since) => records.slice(records.findLastIndex(({ at }) => at < since) + 1),
      follow(since) {
        let seen = 0;
        return async () => {
          const news = {
            records: records.slice(seen).filter(({ at }) => at >= since),
            isRestart: seen === 0,
          };
          seen = records.length;
          return news;
        };
      },
      isRunning: () => true,
    },
    memory,
    sharedMemory: memory,
  };
}
