import assert from 'node:assert/strict';
import { install } from '@sinonjs/fake-timers';
import { SerialTask } from '../../../src/editor/common/serial-task';

describe('SerialTask', () => {
  let clock;
  beforeEach(() => (clock = install({ toFake: ['setTimeout', 'clearTimeout', 'Date'] })));
  afterEach(() => clock.uninstall());

  it('answers a burst with one run, never overlaps runs, and ends on the latest input', async () => {
    const seen = [];
    let input = 0;
    const task = new SerialTask(async () => {
      const value = input;
      await new Promise((resolve) => setTimeout(resolve, seen.length === 0 ? 1000 : 1));
      seen.push(value);
    }, 100);
    for (input = 1; input < 50; input++) {
      task.schedule();
      await clock.tickAsync(10);
    }
    await clock.runAllAsync();
    assert.deepEqual(seen, [10, 50]);
  });

  it('goes on after a run that fails', async () => {
    let runs = 0;
    const task = new SerialTask(() => {
      if (++runs === 1) throw new Error('No room');
    }, 100);
    await assert.rejects(task.run(), /No room/);
    await task.flush();
    await task.run();
    assert.equal(runs, 2);
  });

  it('runs nothing once disposed', async () => {
    let runs = 0;
    const task = new SerialTask(() => {
      runs++;
    }, 100);
    task.schedule();
    task.dispose();
    await Promise.all([task.run(), clock.runAllAsync()]);
    assert.equal(runs, 0);
  });
});
