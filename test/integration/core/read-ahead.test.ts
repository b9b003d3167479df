import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openStorage } from '../../../src/storage';
import { folderOf } from '../../unit/files/fixtures';
import { ask, attach, closeRigs, conversation, meterOf, prose, startRig } from './rig';

afterEach(closeRigs);

/** A stored chat that attaches a file, and a way to open it again that notes the worker's scans. */
async function chatOf(turns) {
  const rig = await startRig({ storage: openStorage(folderOf({}), 'workspace') });
  const folder = folderOf({ 'notes.txt': prose(300) });
  const chat = await rig.importing(conversation(turns - 1, 5));
  const attachment = attach(chat, join(folder, 'notes.txt'));
  await ask(chat, 'Read this', attachment);
  await chat.dispose();
  const { worker } = rig.leeway;
  const [scans, scan, findHidden] = [[], worker.scan, worker.findHidden];
  let checked;
  worker.findHidden = (...args) => (checked = findHidden(...args));
  worker.scan = (...args) => (scans.push(args[2]), scan(...args));
  async function open() {
    const opened = await rig.leeway.openChat(chat.id, rig.host, { readsAhead: true });
    await checked;
    await new Promise((resolve) => setImmediate(resolve));
    return opened;
  }
  return { rig, chat, folder, attachment, scans, open };
}

describe('reading ahead while a chat is opened', () => {
  it('scans what a long chat attached, and the meter is as it would have been', async () => {
    const { rig, chat, folder, scans, open } = await chatOf(25);
    writeFileSync(join(folder, 'notes.txt'), prose(900));
    const opened = await open();
    assert.equal(scans.length, 1);
    assert.deepEqual(await meterOf(opened), await meterOf(await rig.leeway.openChat(chat.id, rig.host)));
  });

  it('does nothing for a short chat', async () => {
    const { scans, open } = await chatOf(3);
    await open();
    assert.deepEqual(scans, []);
  });

  it('does not read a file that has been ignored since', async () => {
    const { folder, scans, open } = await chatOf(25);
    writeFileSync(join(folder, '.geminiignore'), 'notes.txt\n');
    await open();
    assert.deepEqual(scans, []);
  });

  it('stops reading what has been left out since', async () => {
    const { chat, attachment, scans, open } = await chatOf(25);
    await chat.mark(attachment.id, 'leftOut');
    await open();
    assert.deepEqual(
      scans.map(({ aborted }) => aborted),
      [true],
    );
  });
});
