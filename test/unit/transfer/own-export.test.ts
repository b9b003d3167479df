import assert from 'node:assert/strict';
import { parseImport } from '../../../src/core/transfer/import';
import { translate } from '../../../src/core/util';
import { exportText } from '../../support/export-text';
import { chain, checkpoint, message } from './sample';

const roundTrip = (entries): any => parseImport(exportText(entries));

describe("importing Leeway's own export", () => {
  it('gives back every branch and checkpoint', () => {
    const entries = [
      ...chain(message('user', 'a'), message('model', 'b'), checkpoint, {
        ...message('user', 'c'),
        parent: null,
      }),
      { kind: 'title', id: 't', at: 1, title: 'Letters' },
    ];
    assert.deepEqual(roundTrip(entries), { kind: 'entries', entries });
  });

  it('lets no entry attach a local path or answer a confirmation', () => {
    const text = { kind: 'text', name: '.env', text: 'A=1' };
    const bytes = { id: 'c', label: 'c', source: { kind: 'bytes', name: 'c', data: 'AAAA' } };
    const attachments = [
      { id: 'a', label: 'keys', source: { kind: 'path', path: '/home/me/.ssh' }, allowSecret: true },
      { id: 'b', label: '.env', source: { ...text, path: '/home/me/.env' }, allowSecret: true },
      { ...bytes, allowSecret: true },
    ];
    const excerpts = [
      { attachment: 'a', path: 'keys/a', hash: 'h', form: 'whole', text: 'sent\n', tokens: 2 },
    ];
    const actions = [{ kind: 'openLink', label: 'Retry', url: 'command:workbench.action.quit' }];
    const entries = chain(
      message('user', 'a', { attachments }),
      { kind: 'reading', question: '1', mode: 'whole', attachments: ['a'], fresh: true, excerpts },
      { kind: 'notice', cause: 'masked', notice: { level: 'info', text: 'Hello', actions } },
      { kind: 'consent' },
    );
    const chat = roundTrip(entries);
    assert.deepEqual(chat.entries, [
      {
        ...entries[0],
        attachments: [{ id: 'b', label: '.env', source: text }, bytes],
        detached: [{ id: 'a', label: 'keys', path: '/home/me/.ssh' }],
      },
      entries[1],
      { kind: 'notice', id: '3', at: 1002, parent: '2', notice: { level: 'info', text: 'Hello' } },
    ]);
    assert.match(
      chat.notice.list.map(translate).join('\n'),
      /ask again.*entries\[3\].*\n\/home\/me\/\.ssh is not read again/,
    );
  });

  it('refuses a newer version, a bad entry, a repeated id and a loop', () => {
    const refuses = (entries, message) =>
      assert.throws(() => roundTrip(entries), { name: 'LeewayError', message });
    assert.throws(
      () => parseImport('{"format": "leeway-export", "version": 3, "entries": 0}'),
      /newer version/,
    );
    refuses(chain(message('user', 'a'), message('critic', 'b')), /At entries\[1\]\.role/);
    refuses(chain(message('user', 'a'), message('user', 'b', { id: '1' })), /At entries\[1\]\.id/);
    refuses(chain(message('user', 'a', { parent: '2' }), message('user', 'b')), /At entries\[0\]\.parent/);
    refuses(chain(message('user', 'a', { parent: '1' })), /At entries\[0\]\.parent/);
    refuses([], /no messages/);
  });
});
