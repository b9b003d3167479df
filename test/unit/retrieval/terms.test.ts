import assert from 'node:assert/strict';
import { definitionsIn } from '../../../src/core/retrieval/definitions';
import { countTerms, lacksSubject, topicOf, withoutStopWords } from '../../../src/core/retrieval/terms';

const shared = (a, b) => [...countTerms(a).keys()].filter((term) => countTerms(b).has(term)).length;

describe('terms', () => {
  for (const [question, text] of [
    ['retrying', 'it retries'],
    ['token', 'refreshAccessToken'],
    ['server', 'HTTPServer'],
    ['url', 'fetchURLs'],
    ['limit', 'MAX_RATE_LIMIT'],
    ['결제', '결제가 실패했습니다'],
    ['집', '집에서'],
    ['한글'.normalize('NFD'), '한글'],
    ['数据库', '我们的数据库很慢'],
    ['設定', '設定ファイルを読む'],
    ['ｻｰﾊﾞｰ', 'サーバーが落ちた'],
    ['API', 'ＡＰＩ를'],
    ['ข้อมูล', 'ฐานข้อมูลช้า'],
    ['миграция', 'после миграции'],
    ['cafe', 'Café'],
    ['8F3A91C2', 'request=8f3a91c2'],
  ]) {
    it(`finds ${question} in ${text}`, () => assert.ok(shared(question, text) > 0));
  }

  it('gives an identifier the same terms in either case convention, and more than its parts have', () => {
    assert.deepEqual(countTerms('max_retry_count'), countTerms('maxRetryCount'));
    assert.ok(shared('maxRetryCount', 'max_retry_count') > shared('maxRetryCount', 'count retry max'));
  });

  it('tells an address from another with the same numbers', () => {
    assert.ok(shared('10.0.3.17', 'from 10.0.3.17:8080') > shared('10.0.3.17', 'from 10.3.0.17:8080'));
  });

  it('does not match ids by their pieces', () => assert.equal(shared('8f3a91c2', '8f3a91c3'), 0));

  it('reads a long text to its end', () => assert.equal(shared('needle', `${'hay '.repeat(5000)}needle`), 1));

  it('keeps a stop word that is written as code', () => {
    assert.equal(withoutStopWords('is all(x) in `any` or --only').trim(), 'all(x)  `any`  --only');
  });

  for (const text of [
    'Thanks!',
    'ok great, that works',
    'Can you explain in more detail?',
    '감사합니다',
    '谢谢',
    '👍',
  ]) {
    it(`sees no subject in ${text}`, () => assert.ok(lacksSubject(text)));
  }
  it('sees a subject among pleasantries', () => assert.ok(!lacksSubject('Thanks! And the Excel export?')));
});

describe('topicOf', () => {
  it('is the same for other forms of the same words', () => {
    assert.deepEqual(topicOf('The migrations are failing.'), topicOf('A migration failed in 2024'));
    assert.equal(topicOf('A migration failed').length, 2);
  });

  it('is empty for small talk', () => assert.deepEqual(topicOf('Thanks, that works!'), []));

  it('holds at most 32 terms, the most frequent first', () => {
    const words = Array.from({ length: 5000 }, (_, at) => `word${at} database`).join(' ');
    assert.equal(topicOf(words).length, 32);
    assert.ok(topicOf(words).slice(0, 2).includes(topicOf('database')[0]));
  });
});

describe('definitionsIn', () => {
  for (const line of [
    '    async def target(self):',
    'class target(Base):',
    'export default async function target<T>(a: T) {',
    'export const target = (a) => a;',
    'export interface target extends Base {',
    '  target(text: string): Tree {',
    '  private async target(',
    'func (s *Server) target(w Writer) error {',
    'type target struct {',
    'pub(crate) fn target<T>(a: T) -> T {',
    '    public static List<String> target(int a) throws IOException {',
    '    public void target(int a)\r\n    {\r',
    'static char *target(const char *text)\n{',
    'void Parser::target(int a) const {',
    '#define target(a) (a)',
    'Parser.prototype.target = function (a) {',
    '  target: function(a) {',
    '  const target = async (a) => {',
    '    pub const fn target() -> u8 {',
    '  def self.target',
    '    suspend fun target(a: Int) = a',
    '    public function target($a)',
  ]) {
    it(`finds ${JSON.stringify(line)}`, () => {
      assert.deepEqual(definitionsIn(`x\n${line}\n`), [{ name: 'target', start: 2 }]);
    });
  }

  it('takes no call, statement or prose for one', () => {
    const text =
      "  if (ready) {\n  } else if (x) {\n  run(a);\n  it('x', function () {\n  total = 1\ntype of the value\n";
    assert.deepEqual(definitionsIn(text), []);
  });
});
