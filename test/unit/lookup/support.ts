import { createWorkerPort } from '../../../src/worker/worker-port';
import { tokenizer } from '../../support/tokenizer';
import { attach, folderOf } from '../files/fixtures';

/** A folder of these files, attached as `project`, and the model's tools over it. */
export function projectOf(files) {
  const worker = createWorkerPort(tokenizer);
  const root = folderOf(files);
  const attachments = [attach(root)];
  const tool =
    (kind) =>
    async (query, room = 8000) => {
      const result = await worker.lookUp(attachments, { kind, ...query }, room);
      return 'error' in result ? `Error: ${result.error}` : result.output;
    };
  return {
    worker,
    root,
    attachments,
    grep: tool('grep'),
    list: tool('list'),
    read: tool('read'),
    places: tool('places'),
  };
}

/** Every row of a tool's pages, by following their own directions. */
export async function allRows(tool, query, room = 8000) {
  const rows = [];
  for (let offset = 0; !Number.isNaN(offset);) {
    const page = await tool({ ...query, offset }, room);
    rows.push(
      ...page
        .split('\n')
        .slice(1, -1)
        .filter((row) => !row.startsWith('[Rows ')),
    );
    offset = Number(/call again with offset (\d+)\.\]\n$/.exec(page)?.[1]);
  }
  return rows;
}
