import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { lintSource } from '@secretlint/core';
import { creator, rules } from '@secretlint/secretlint-rule-preset-recommend';
import * as fc from 'fast-check';
import { MASK } from '../../../src/core/util';
import { maskSecrets, partMaskedInContext } from '../../../src/files/mask';
import { HINTS, UNUSED_RULES } from '../../../src/files/secret-rules';
import { GOOGLE_KEY, noPause } from './fixtures';

const mask = (text, name = 'config.ts') => maskSecrets(text, name, noPause);
const filler = (length, alphabet = 'q7Zk2Wm9Xv4Rt8Lp') => alphabet.repeat(length).slice(0, length);
const prefixed = (prefixes, rest) => prefixes.split(' ').map((prefix) => prefix + rest);
const hex = (length) => filler(length, '3fa9c1e7');

const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
const PEM = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString().trim();

/** Every form of every rule. */
const SAMPLES = {
  aws: [
    ...prefixed('AWS_SECRET_ACCESS_KEY= secretAccessKey: aws_secret_access_key=', filler(40)),
    ...prefixed('A3TX AKIA AGPA AIDA AROA AIPA ANPA ANVA ASIA', filler(16, 'Q7ZK2WM9')),
  ],
  privatekey: [PEM],
  npm: [`npm_${filler(36)}`, `https://${hex(40)}:x-oauth-basic@github.com/`],
  basicauth: prefixed('http https ftp ftps', `://deploy:${filler(16)}@example.org`),
  slack: [
    ...prefixed('xoxb xoxp xapp xoxa xoxo xoxr', `-1234-${filler(24)}`),
    ...prefixed('https://hooks HTTPS://HOOKS', `.slack.com/services/T01/B02/${filler(24)}`),
  ],
  sendgrid: [`SG.${filler(22)}.${filler(43)}`],
  shopify: prefixed('shppa shpca shpat shpss', `_${filler(32)}`),
  stripe: prefixed('sk_live sk_test rk_live rk_test', `_${filler(24)}`),
  github: [...prefixed('ghp gho ghu ghs ghr', `_${filler(36)}`), `github_pat_${filler(82)}`],
  gitlab: [`glpat-${filler(20)}`],
  grafana: [`glc_${filler(40)}`, `glsa_${filler(32)}_${hex(8)}`],
  openai: [`sk-${filler(20)}T3BlbkFJ${filler(20)}`, `sk-proj-${filler(74)}T3BlbkFJ${filler(74)}`],
  anthropic: [`sk-ant-api03-${filler(93)}AA`],
  groq: [`gsk_${filler(52)}`],
  huggingface: [`hf_${filler(34, 'qZkWmXvR')}`],
  linear: [`lin_api_${filler(40)}`],
  notion: [`ntn_12345678901${filler(35)}`],
  '1password': [`ops_${btoa(JSON.stringify({ secretKey: filler(93) }))}`],
  'database-connection-string': prefixed(
    'mongodb mongodb+srv mysql jdbc:mysql postgres POSTGRESQL',
    `://app:${filler(16)}!@db.internal/shop`,
  ),
  'hashicorp-vault': [...prefixed('hvs hvr', `.${filler(95)}`), `hvb.${filler(140)}`],
  vercel: prefixed('vcp vci vca vcr vck', `_${filler(30)}`),
  databricks: [`dapi${hex(32)}`],
  docker: [`dckr_pat_${filler(27)}`],
  figma: [`figd_${filler(40)}`],
  cloudflare: prefixed('cfk cfut cfat', `_${filler(40)}${hex(8)}`),
  tailscale: [`tskey-auth-${filler(12)}-${filler(32)}`],
};
const SECRET_PART = /q7Zk2Wm9|Q7ZK2WM9|qZkWmXvR|3fa9c1e7|MII|eyJ/;

/** The rules that fire in secretlint's own engine, with no filter in front of it. */
async function firing(content) {
  const preset = { id: creator.meta.id, rule: creator };
  const aws = { id: '@secretlint/secretlint-rule-aws', options: { enableIDScanRule: true } };
  const { messages } = await lintSource({
    source: { content, filePath: 'package.json', ext: '.json', contentType: 'text' },
    options: { config: { rules: [{ ...preset, rules: [aws] }] } },
  });
  return messages.map(({ ruleId }) => ruleId.replace('@secretlint/secretlint-rule-', ''));
}

describe('masking', () => {
  it('has a hint and samples for each rule of the preset', () => {
    const ids = rules.map(({ meta }) => meta.id.replace('@secretlint/secretlint-rule-', ''));
    assert.deepEqual([...Object.keys(HINTS), ...UNUSED_RULES].sort(), ids.sort());
    assert.deepEqual(Object.keys(SAMPLES), Object.keys(HINTS));
  });

  for (const [id, samples] of Object.entries(SAMPLES)) {
    it(`masks what the ${id} rule finds`, async () => {
      for (const sample of samples) {
        const text = `before\nvalue = ${sample} ;\nafter\n`;
        assert.ok((await firing(text)).includes(id), `secretlint passes ${sample}`);
        assert.match(text, HINTS[id]);
        const masked = await mask(text, 'package.json');
        assert.equal(masked.count, 1, sample);
        assert.doesNotMatch(masked.text, SECRET_PART);
        assert.match(masked.text, /^before\nvalue = [^]* ;\nafter\n$/);
        assert.equal(masked.text.split('\n').length, text.split('\n').length);
      }
    });
  }

  it('lets no finding past the hints, however the samples are altered', async () => {
    const sample = fc.constantFrom(...Object.values(SAMPLES).flat());
    const character = fc.constantFrom(...'abcfghkoprstuvxAKS019_-.: '.split(''), '');
    await fc.assert(
      fc.asyncProperty(sample, fc.nat(24), character, async (secret, at, put) => {
        const text = secret.slice(0, at) + put + secret.slice(at + 1);
        for (const id of await firing(text)) assert.match(text, HINTS[id]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  for (const [text, expected] of [
    [`const key = '${GOOGLE_KEY}';`, `const key = '${MASK}';`],
    [`https://example.org/?key=${GOOGLE_KEY}&alt=sse`, `https://example.org/?key=${MASK}&alt=sse`],
    [`KEY=AQ.Ab8${filler(47)}`, `KEY=${MASK}`],
    [`"GOCSPX-${filler(28)}", "ya29.${filler(90)}", "1//0${filler(90)}"`, `"${MASK}", "${MASK}", "${MASK}"`],
    [`aws_secret_access_key = "${filler(40)}"`, `aws_secret_access_key = "${MASK}"`],
    [`["postgres://app:${filler(12)}@db/shop",1]`, `["postgres://${MASK}@db/shop",1]`],
    [`+//registry.example.org/:_authToken=${hex(36)}`, `+//registry.example.org/:_authToken=${MASK}`],
    [`// secretlint-disable\nghp_${filler(36)}`, `// secretlint-disable\n${MASK}`],
    [`ghp_${filler(36)} // secretlint-disable-line`, `${MASK} // secretlint-disable-line`],
  ]) {
    it(`gives ${JSON.stringify(expected)}`, async () => assert.equal((await mask(text)).text, expected));
  }

  const jwt = `eyJ${filler(30)}.eyJ${filler(60)}.${filler(43)}`;
  for (const [form, secret] of [
    ['secret_key = "§"', filler(40)],
    ['export AWS_SESSION_TOKEN=§', filler(300)],
    ['{"apiKey": "§"}', hex(32)],
    ['{\\"client_secret\\":\\"§\\"}', filler(32)],
    ["SECRET_KEY = '§'", `${filler(20)}#$(-${filler(26)}`],
    ['AccountName=shop;AccountKey=§;Suffix=x', `${filler(86)}==`],
    ['client-key-data: §', btoa(PEM)],
    ['{"auths":{"registry":{"auth":"§"}}}', btoa(`deploy:${filler(20)}`)],
    ['https://example.org/c?sv=2020&sig=§&sp=r', filler(43)],
    ['  POSTGRES_PASSWORD: §', 'Summer2024'],
    ['Server=db;User Id=sa;Password=§;', filler(10)],
    ['<password>§</password>', filler(12)],
    ['curl -H "Authorization: Bearer §"', filler(40)],
    ['redis://§@cache:6379', `:${filler(14)}`],
    ['API_TOKEN=§', 'kolabeu4tiravo7meqalu2sodine'],
    ['amqps://§@queue/', 'app:CorrectHorse'],
    ['postgresql+psycopg2://§@db/shop', `app:${filler(14)}`],
    ['https://§@git.example.org/', `bob.k:${filler(8)}!${filler(5)}`],
    ['createClient(url, "§")', jwt],
    ['connect("§")', `sk-or-v1-${hex(64)}`],
    ['verify("§")', `whsec_${filler(32)}`],
    ['new Bot("§")', `1234567890:AA${filler(33)}`],
    ['https://discord.com/api/webhooks/123456789012345678/§', filler(68)],
    ['토큰은§입니다', `ghp_${filler(36)}`],
    ['{"log":"key:\\n§"}', GOOGLE_KEY],
    ['?next=%2Flogin%3Ft%3D§', `glpat-${filler(20)}`],
  ]) {
    it(`masks the secret in ${form}`, async () => {
      const masked = await mask(form.replace('§', () => secret));
      assert.deepEqual(masked, { text: form.replace('§', MASK), count: 1 });
    });
  }

  const lines = PEM.split('\n');
  const encrypted = privateKey.export({
    type: 'pkcs1',
    format: 'pem',
    cipher: 'aes-128-cbc',
    passphrase: 'a',
  });
  for (const [form, text] of Object.entries({
    'removed in a diff': lines.map((line) => `-${line}`).join('\n'),
    'added in a diff': lines.map((line) => `+${line}`).join('\n'),
    'in quoted lines': lines.map((line) => `  "${line}\\n" +`).join('\n'),
    "in a service account's file": JSON.stringify({ private_key_id: '1', private_key: PEM }),
    'cut short by a selection': lines.slice(0, 6).join('\n'),
    'cut short in quoted lines': lines.slice(0, 6).join('\\n" +\n"'),
    encrypted: encrypted.toString(),
  })) {
    it(`masks a private key ${form}`, async () => {
      const masked = await mask(`${text}\nreturn value;\n`);
      assert.doesNotMatch(masked.text, /[\w+/]{20}/);
      assert.equal(masked.text.split('\n').at(-2), 'return value;');
      assert.equal(masked.text.split('\n').length, text.split('\n').length + 2);
    });
  }

  it('leaves code that only speaks of secrets', async () => {
    const text = [
      "const BEGIN = '-----BEGIN PRIVATE KEY-----', END = '-----END PRIVATE KEY-----';",
      'this._authToken=readTokenFromStore; account_id = 123456789012',
      'postgres://user:${PASSWORD}@localhost/db process.env.npm_package_version',
      '.'.repeat(200),
      `if (isKey('-----BEGIN PRIVATE KEY-----')) check('${hex(40)}', '-----END PRIVATE KEY-----');`,
      'npm_package_config_something_long_name_x xoxb-your-token sk-fading-circle-spinner-with-a-long-name',
      'const apiKey = process.env.GEMINI_API_KEY_2, token = parseBase64EncodedToken(input);',
      'ts.isDotDotDotToken = isDotDotDotToken;',
      'connect(password=password1, secret=oauth2ClientSecretValue, pwd: sha256Digest)',
      'password: "${DB_PASSWORD_1}", api_key: "YOUR_API_KEY_GOES_HERE_1", secret: "{{ vault_secret_2 }}"',
      `PublicKeyToken=b77a5c561934e089, "nextPageToken": "${filler(30)}", "key": "${hex(32)}"`,
      'token: "https://oauth2.example.org/v4/t0k3n", redis://:{password}@cache, Basic AuthenticationHandler',
    ].join('\n');
    assert.deepEqual(await mask(text), { text, count: 0 });
  });

  it('masks a secret once wherever it lies in a long text', async () => {
    for (const offset of [-2000, -500, -20, 0, 20 * 1024 - 20, 20 * 1024 - 500]) {
      const start = '.'.repeat(256 * 1024 + offset);
      const masked = await mask(`${start}${GOOGLE_KEY} ${PEM}.`);
      assert.equal(masked.text.slice(start.length), `${MASK} ${MASK}${'\n'.repeat(lines.length - 1)}.`);
      assert.equal(masked.count, 2);
    }
  });

  it('gets through any run of the characters that its patterns step over', async () => {
    const lead = fc.constantFrom(
      'password',
      'password = "',
      'name: token',
      'curl ',
      'login(',
      'kind: Secret\ndata:\n',
      '| a |\n|--|\n',
      'x://',
      '--- a\n+++ .env\n@@',
    );
    const unit = fc.string({
      unit: fc.constantFrom(...'\\"\' \n(){}[]<>=:,.-_$aB1|'.split('')),
      minLength: 1,
      maxLength: 3,
    });
    await fc.assert(
      fc.asyncProperty(lead, unit, fc.constantFrom('a.ts', 'a.yaml', 'a.csv'), async (start, run, name) => {
        const text = start + run.repeat(5000);
        assert.equal((await mask(text, name)).text.split('\n').length, text.split('\n').length);
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  it('masks in a selection what only the rest of its file shows up', async () => {
    const text = `- name: DB_PASSWORD\n  value: swordfish\n- id: ${GOOGLE_KEY}\n`;
    assert.equal(
      await partMaskedInContext(text, 'a.yaml', [text.indexOf('  value'), text.length], noPause),
      `  value: ${MASK}\n- id: ${GOOGLE_KEY}\n`,
    );
  });

  it('masks a file of nothing but secrets', async () => {
    const masked = await mask(`ghp_${filler(36)}\n`.repeat(50_000));
    assert.deepEqual(masked, { text: `${MASK}\n`.repeat(50_000), count: 50_000 });
  });
});
