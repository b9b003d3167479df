/**
 * How much a name says about the value beside it. A `password` can be any text; a `key` or token is generated or
 * at least has digits; a name that only `hints` needs a value that looks generated.
 */
export type Strength = 'password' | 'key' | 'hint';

const STEMS =
  'pass passwd password passwort passphrase passcode pwd pw psk secret mnemonic token key apikey auth authorization credential cred salt pepper sig signature pat session sessionid sessid cookie bearer senha'.split(
    ' ',
  );
const OTHER_LANGUAGES = 'Contraseña contraseña Пароль пароль 비밀번호 암호 密码 密碼 パスワード'.split(' ');

/** Whatever `CREDENTIAL_WORD` matches begins with one of these, in some case. */
export const CREDENTIAL_STEMS = [...STEMS, ...OTHER_LANGUAGES];

/** The end of any word that can mark a credential, in lower, title or upper case. Other words go no further. */
export const CREDENTIAL_WORD = new RegExp(
  `(?:${STEMS.filter((stem) => stem !== 'apikey')
    .flatMap((stem) => [
      `[${stem[0]}${stem[0]!.toUpperCase()}]${stem.slice(1)}s?(?![a-z])`,
      `${stem.toUpperCase()}S?(?![A-Z])`,
    ])
    .join('|')}|${OTHER_LANGUAGES.join('|')})`,
  'y',
);

const PASSWORD =
  /(?:pass(?:word|wd|wort|phrase|code)|(?<![a-z])(?:psk|senha)|(?:[a-z] |db|require|store|key|admin|root|user|smtp|mail|ftp|ssh|sql)(?:pass|pwd|pw)|masterauth|mnemonic|secret(?: ?key)?|contraseña|пароль|비밀번호|암호|密码|密碼|パスワード)$/;
/** `pass` is also a test's result or a compiler's stage, and `pwd` a folder. */
const KEY =
  /^(?:pass|pwd|pw)$|(?:passwords|secrets|(?:api|app|access|private|account|master|signing|encryption|auth|license|client|consumer|admin|service|subscription|shared|jwt|hmac|aes) ?keys?|(?:api|access|auth|refresh|bearer|bot|admin|session|secret|private|app|client) ?tokens?|salt|pepper|authorization|credentials?)$/;
const HINT =
  /(?:tokens?|keys?|(?<![a-z])(?:o?auth|creds?|pat|sig|bearer|cookie)|sess(?:ion)? ?id|session|amz signature|goog signature)$/;

/** Keys and tokens that are public, or only identify something. */
const NO_SECRET =
  /(?:(?:public|pub|publishable|cache|sort|primary|foreign|partition|row|object|idempotency|storage|host|site|socket|gpg|query|translation|message) ?keys?|(?:public ?key|page|next|continuation|sync|cancellation) ?token|(?:by|com|sur|first|second|single|multi|two|low|high|band|all|should|must|did|render) ?pass)$/;
/** Last words that change nothing: `DB_PASSWORD_PROD`, `secret_key_base`. */
const QUALIFIER =
  /(?: (?:\d+|v\d|prod|production|dev|test|staging|live|local|old|new|default|primary|secondary|value|val|data|base|str|string|text|plain|hex|b64|base64))+$/;
/** Last words that make it something about a credential: `PASSWORD_FILE`, `tokenUrl`. */
const ABOUT =
  / (?:id|ids|name|file|path|dir|url|uri|endpoint|arn|ref|type|kind|label|regex|re|pattern|format|chars|charset|alphabet|prefix|header|algorithm|alg|version|fingerprint|sha\d*|checksum|digest|time|at|date)$/;

export function strengthOf(name: string): Strength | undefined {
  const words = name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z]{2})/g, '$1$3 $2$4')
    .replace(/(?<=[a-z]{2})\d+$/i, '')
    .toLowerCase()
    .replace(/[_.$-]+/g, ' ')
    .trim()
    .replace(QUALIFIER, '');
  if (NO_SECRET.test(words)) return undefined;
  if (PASSWORD.test(words)) return 'password';
  if (KEY.test(words) || /(?:^|_)TOKEN$/.test(name)) return 'key';
  if (HINT.test(words)) return 'hint';
  return !ABOUT.test(words) && /pass(?:word|wd)|secret|api ?key|token /.test(words) ? 'hint' : undefined;
}
