import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { maskSecrets } from '../../../src/files/mask';
import { noPause } from './fixtures';

const masked = async (text, name) => (await maskSecrets(text, name, noPause)).text;
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
const generated = (seed, length, alphabet = LETTERS) =>
  [...createHash('sha512').update(String(seed)).digest().subarray(0, length)]
    .map((byte) => alphabet[byte % alphabet.length])
    .join('');

const KEYS = [
  generated(1, 32),
  generated(2, 40, '0123456789abcdef'),
  generated(3, 20),
  `${generated(4, 20)}+/${generated(5, 21)}=`,
];
const PASSWORDS = [...KEYS, 'MyPassword2024!', 'hunter22', 'Tr0ub4dor&3', 'S3cure#Pass', generated(6, 10)];
const WORDS = [...PASSWORDS, 'correct-horse-battery-staple', 'swordfish', 'CorrectHorseBattery', '84629173'];

/** A file's name, and a text with § in place of the value. */
const FORMS: [values: string[], forms: string][] = [
  [
    WORDS,
    String.raw`a.php define('DB_PASSWORD', '§');
    a.yaml - name: DB_PASSWORD⏎  value: §
    a.diff +  - name: DB_PASSWORD⏎+    value: "§"
    a.js const secret = process.env.JWT_SECRET || '§';
    a.java source.setPassword("§");
    a.yaml ADMIN_PASSWORD: §
    a.yaml password: § # rotated in May
    a.yaml client_secret: |⏎  §⏎next: 1
    a.yaml kind: Secret⏎data:⏎  anything: §⏎---⏎kind: ConfigMap⏎data:⏎  colour: dGVhbA==
    a.json {"kind": "Secret", "data": {"anything": "§"}}
    a.py os.getenv("SMTP_PASSWORD", "§")
    a.kt val dbPassword: String? = "§"
    a.c #define MQTT_PASSWORD "§"
    a.js if (password === '§') open();
    a.ts const clientSecret =⏎  '§';
    a.go secret := []byte("§")
    a.xml <db:password>§</db:password>
    a.sql ALTER ROLE app PASSWORD '§';
    a.sql ALTER USER app IDENTIFIED BY '§';
    a.conf requirepass §
    a.properties a.b.secret=${'$'}{OTHER:§}
    a.csv site,user,password,note⏎"a, b",me,§,ok
    a.xlsx [Sheet "One"]⏎a,b⏎1,2⏎[Sheet "Two"]⏎Our accounts,⏎,⏎User,Admin Password⏎me,§
    a.tf variable "admin_password" {⏎  type = string⏎  default = "§"⏎}
    Makefile PASSPHRASE := §
    Dockerfile RUN echo 'root:§' | chpasswd
    a.ps1 $login = ConvertTo-SecureString -String '§' -AsPlainText -Force
    a.php curl_setopt($handle, CURLOPT_PROXYUSERPWD, 'me:§');
    a.c curl_easy_setopt(handle, CURLOPT_KEYPASSWD, "§");
    a.sh mysql -h db -p'§' shop`,
  ],
  [
    PASSWORDS,
    String.raw`a.js auth: { user: 'me', pass: '§' }
    a.txt ADMIN_PASSWORD: §
    a.sh deploy --password § --force
    a.sh env DB_PASS=§ node app.js
    a.sh curl -sS --user admin:§ https://example.org
    a.py ftp.login("backup", "§")
    a.md | Host | Password |⏎|---|---|⏎| db | § |
    a.docx Text⏎| Host | Password |⏎| db | § |
    a.log body={\"password\":\"§\"} status=401
    a.cs "Server=db;Password=§;Pooling=true"
    message My password is § and it is refused.
    message 비밀번호는 § 입니다`,
  ],
  [
    KEYS,
    String.raw`a.config <add key="ApiKey" value="§"/>
    a.py API_KEY: str = "§"
    a.sh tool --token § run
    a.json {"args": ["--api-key", "§"]}
    a.json {"value": "§", "key": "access_token"}
    a.js headers.set('X-Api-Key', '§');
    a.http Authorization: Token §
    a.txt https://example.org/v1?key=§&page=2
    a.plist <key>ServiceToken</key>⏎<string>§</string>
    a.rb STRIPE_KEY_LIVE = '§'.freeze
    a.log Cookie: theme=dark; sessionid=§; a=1
    a.swift request.addValue("§", forHTTPHeaderField: "X-API-Key")
    a.m [defaults setObject:@"§" forKey:@"accessToken"];
    a.rs const TOKEN: &'static str = "§";
    message Why is my API key §, which is new, refused?`,
  ],
];

describe('masking by name', () => {
  for (const [values, forms] of FORMS) {
    for (const line of forms.split('\n')) {
      const [, name, form] = /(\S+) (.*)/.exec(line)!;
      it(`masks the value in ${name}: ${form}`, async () => {
        const text = `${form.replaceAll('⏎', '\n')}\n`;
        const expected = text.replace('§', '[masked]');
        for (const value of values) assert.equal(await masked(text.replace('§', value), name), expected);
        const windows = text.replaceAll('\n', '\r\n');
        assert.ok(!(await masked(windows.replace('§', values[0]), name)).includes(values[0]));
        assert.deepEqual(await maskSecrets(expected, name, noPause), { text: expected, count: 0 });
      });
    }
  }

  it('masks a word with a number inside it, where that cannot be a variable', async () => {
    assert.equal(await masked('My password is open4sesame.', 'message'), 'My password is [masked].');
    assert.equal(await masked('password = utf8text', 'a.py'), 'password = utf8text');
  });

  it('masks a short token, but no name of that length', async () => {
    const countIn = async (value) => (await maskSecrets(`{ "token": "${value}" }`, 'a.json', noPause)).count;
    for (const token of ['Zq877fkLm29xPw', 'h4Tz9QxR2bVw']) assert.equal(await countIn(token), 1, token);
    for (const name of ['StringLiteral', 'Utf8ToBase64', 'Int32Array2D'])
      assert.equal(await countIn(name), 0, name);
  });

  it('masks a passphrase of joined words in prose', async () => {
    const text = (value) => `The guest password is ${value}.\nYour password is case-sensitive.\n`;
    assert.equal(await masked(text('correct-horse-battery-staple'), 'a.md'), text('[masked]'));
  });

  const SYMBOLS = `${LETTERS}!@#$%^&*.?`;
  const PUNCTUATION = `${SYMBOLS}()-_=+[]{};:,<>/|~`;
  for (const [name, form, alphabet] of [
    ['app.properties', 'db.password=§', SYMBOLS],
    ['app.properties', 'db.password = §', `${PUNCTUATION}"'\\`],
    ['stdin', 'db.password=§', PUNCTUATION],
    ['run.sh', 'export API_TOKEN=§', SYMBOLS],
    ['app.yaml', '  password: §', PUNCTUATION],
    ['notes.txt', 'password: §', SYMBOLS],
    ['app.py', 'PASSWORD = "§"', PUNCTUATION],
    ['app.json', '"apiKey": "§",', SYMBOLS],
  ]) {
    it(`masks all of 5,000 generated values in ${name}: ${form}`, async () => {
      const lines = Array.from({ length: 5000 }, (_, at) =>
        form.replace('§', () => generated(at, 16, alphabet)),
      );
      const sent = (await masked(lines.join('\n'), name)).split('\n');
      const missed = lines.filter((_, at) => sent[at] !== form.replace('§', '[masked]'));
      assert.equal(missed.length, 0, missed.slice(0, 12).join('\n'));
    });
  }

  for (const [name, text] of Object.entries({
    'a.js': `const password = form.password1, secret = getSecret('db'), key = 'ArrowUp';
      send("password=" + encode(pw2) + "&user=" + user); type = shown ? 'password' : 'textarea';
      const fields = ['password', 'username'], PASSWORD_FIELD = 'user_password';
      label = { password: 'Enter your password', passwordHint: 'At least 8 characters', pass: 'success' };
      token: 'keyword.operator.es2015', tokenUrl: 'https://example.org/oauth2/v4/token', password:e.x12,b:1
      const key = 'UIKeyInputUpArrow', INVALID_PASSWORD = 'invalidUserNameOrPassword', secret = this.#auth2.secret;
      headers = { authorization: \`Bearer \${signedJWT}\`, password: '[type=password]', TOKEN: '/oauth2/v2.0/token' };
      token = await credential.getToken('499b84ac-1321-427f-aa17-267ca6975798'); // to pass to \`RE2JS.compile()\`
      libraries = { "a.so": "libsecret-1-0", "libsmime3.so": "libnss3" };
      this.password=password; ForgotPassword = 'ForgotPassword', secret = require('./secret2024')`,
    'a.py': `def connect(password: str = None, token=DEFAULT_TOKEN, key=lambda x: x.a1b2): pass
      password = getpass("Password: ")
      SECRET_KEY = os.environ["SECRET_KEY"]`,
    'a.yaml': `password: \${DB_PASSWORD}\nsecret: "{{ vault_secret }}"\npassword:\n  type: string\nsecretName: tls-2024
password_file: /run/secrets/db1\npassword: Passwort\ntoken: \${{ secrets.GITHUB_TOKEN }}\npassword: !vault |\nid-token: write`,
    'a.sh':
      'export DB_PASSWORD=$PASSWORD\nTOKEN=$(cat token2.txt)\nlogin --password "$1" --token <your-token>\nmysql -p shop',
    'a.md':
      'The password is required, and the token is refreshed.\n\n| Key | Password |\n|---|---|\n| a | optional |\n',
    'a.log': 'Expiring session 0x24ede63a01b003b, session_id=7c9e6679-7425-40de-944b-e07fc1f90ae7',
    'ja.json': '"pass": "要素にalt属性が1つ指定されています", "password": "パスワード"',
  })) {
    it(`leaves names, labels and placeholders in ${name}`, async () =>
      assert.equal(await masked(text, name), text));
  }
});
