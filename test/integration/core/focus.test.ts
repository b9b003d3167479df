import assert from 'node:assert/strict';
import { folderOf } from '../../unit/files/fixtures';
import { ask, attach, closeRigs, conversation, draft, noticesOf, prose, sources, startRig } from './rig';

afterEach(closeRigs);

describe('a Focus in a chat', () => {
  const small = { settings: { focusTokens: 20_000 }, server: { window: 50_000, reply: () => 'Fine.' } };

  it('is only an overview while nothing matches, and says so', async () => {
    const rig = await startRig(small);
    await ask(rig.chat, '환불은 어떻게 계산되나요?', attach(rig.chat, folderOf(sources(100, 1000))));
    assert.ok(rig.last().tokens < 8000);
    assert.match(rig.last().text, /No file holds the words of the question/);
    assert.match(noticesOf(rig.chat), /No attached file has the words of the question/);
    assert.doesNotMatch(noticesOf(rig.chat), /bears most/);
    await ask(rig.chat, 'What is feature42?');
    assert.match(rig.last().text, /function feature42/);
    assert.doesNotMatch(rig.last().text, /No file holds/);
  });

  it('draws on the last reply for "who calls that?"', async () => {
    const rig = await startRig({
      ...small,
      server: { ...small.server, reply: () => 'See `Context.clientAddress`.' },
    });
    const caller = `${prose(3000, 5)}\n\nlog(request.clientAddress());\n`;
    await ask(
      rig.chat,
      'What is feature7?',
      attach(rig.chat, folderOf({ ...sources(100, 1000), 'z/log.ts': caller })),
    );
    assert.doesNotMatch(rig.last().text, /request\.clientAddress/);
    await ask(rig.chat, 'and who calls that?');
    assert.match(rig.last().question, /request\.clientAddress/);
  });

  it('takes a quarter when it is chosen for what would fit whole, as its estimate says', async () => {
    const rig = await startRig();
    const attachment = attach(rig.chat, folderOf(sources(200, 1000)));
    const { attachments } = await rig.chat.measure(draft('What is feature7?', attachment));
    const [whole, focus] = attachments[0].offers;
    assert.ok(Math.abs(focus.tokens - whole.tokens / 4) < 2);
    await ask(rig.chat, 'What is feature7?', { ...attachment, mode: 'focus' });
    assert.ok(Math.abs(rig.last().tokens / focus.tokens - 1) < 0.1, String(rig.last().tokens));
  });
});

describe('an assent in a compressed chat', () => {
  it('is kept with the proposal that it answers', async () => {
    const rig = await startRig({ server: { window: 20_000 } });
    const say = (role, text) => ({ role, parts: [{ text }] });
    const turns = conversation(30, 600).map((turn, at) =>
      turn.role === 'user' ? say('user', `Question ${at}.`) : turn,
    );
    turns.splice(3, 0, say('model', `I propose Kafka. ${prose(600)}`), say('user', 'ok go with that'));
    const contents = [...turns, ...turns.slice(6), ...turns.slice(6)];
    const chat = await rig.leeway.importChat({ kind: 'contents', contents }, rig.host);
    await ask(chat, 'Thanks');
    assert.doesNotMatch(rig.last().text, /Answer 0\./);
    assert.match(rig.last().text, /I propose Kafka\.[^]*ok go with that/);
  });
});
