import assert from 'node:assert/strict';
import MarkdownIt from 'markdown-it';
import { exportText, markdownOf } from '../../support/export-text';
import { chain, checkpoint, message } from './sample';

const render = (markdown) => new MarkdownIt({ html: true }).render(markdown);
const reply = (finish) => ({ reply: { model: 'gemini-x', finish, request: { counted: 1, thoughts: 0 } } });

describe('toMarkdown', () => {
  it('keeps compressed messages, and marks the compression', () => {
    const lineage = chain(
      message('user', 'Hello', {
        attachments: [{ id: 'a', label: 'src', source: { kind: 'path', path: '/p/src' } }],
      }),
      message('model', 'Hi', reply('complete')),
      checkpoint,
      { kind: 'revision', checkpoint: '3', summary: { text: 'They spoke.', tokens: 3, through: '2' } },
      { kind: 'undo', checkpoint: '3' },
      { kind: 'mark', target: '1', mark: 'leftOut' },
      { kind: 'notice', notice: { level: 'info', text: 'It was long.', detail: 'It was fitted.' } },
    );
    assert.deepEqual(markdownOf('Greeting', lineage).split('\n\n'), [
      '# Greeting',
      '## You',
      '> Attached: src',
      'Hello',
      '> This message is left out of requests.',
      '## Gemini (gemini-x)',
      'Hi',
      '---',
      '> Context compressed: 412 → 38 messages, 840k → 96k tokens',
      '<details><summary>Summary</summary>',
      'They met.',
      '</details>',
      '<details><summary>Revised summary</summary>',
      'They spoke.',
      '</details>',
      '> A compression was undone.',
      '> It was long.\\\n> It was fitted.\n',
    ]);
  });

  it('shows thinking, tool steps and media, but no signature', () => {
    const markdown = markdownOf(
      'Tools',
      chain(
        message('model', '', {
          parts: [
            { text: 'Let me look.', thought: true },
            { functionCall: { name: 'read', args: { path: 'a.md' } }, thoughtSignature: 'SIGNATURE' },
          ],
        }),
        message('user', '', {
          parts: [
            { functionResponse: { name: 'read', response: { output: '```js' } } },
            { inlineData: { mimeType: 'image/png', data: 'PIXELS' } },
          ],
        }),
      ),
    );
    assert.match(markdown, /Thinking<\/summary>\n\nLet me look\./);
    assert.match(markdown, /> Called read\n\n```json\n{\n {2}"path": "a.md"\n}\n```/);
    assert.match(markdown, /## Tool results\n\n> Result of read\n\n````json\n/);
    assert.match(markdown, /Media \(image\/png\)/);
    assert.doesNotMatch(markdown, /SIGNATURE|PIXELS/);
  });

  for (const text of [
    '```js\nlet a',
    '~~~~\na\n~~~',
    '````\n```\n',
    '```\na\n```',
    '``` not a fence ```',
    '- a\n  ```\n  b',
  ]) {
    it(`does not let ${JSON.stringify(text)} swallow the next message`, () => {
      const html = render(
        markdownOf('T', chain(message('model', text, reply('stopped')), message('user', 'Next'))),
      );
      assert.match(html, /<p>This reply was stopped\.<\/p>\n<\/blockquote>\n<h2>You<\/h2>\n<p>Next<\/p>/);
    });
  }

  it('keeps a title as text', () => {
    assert.equal(
      render(markdownOf('<b>a</b>\n![b](c) *d*', [])),
      '<h1>&lt;b&gt;a&lt;/b&gt; ![b](c) *d*</h1>\n',
    );
  });
});

describe('toJson', () => {
  it('names its format and version, and holds every entry', () => {
    const entries = chain(message('user', 'One'), { ...message('user', 'Another branch'), parent: null });
    assert.deepEqual(JSON.parse(exportText(entries)), { format: 'leeway-export', version: 2, entries });
    assert.deepEqual(JSON.parse(exportText([])).entries, []);
  });
});
