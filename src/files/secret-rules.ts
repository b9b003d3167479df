import {
  couldBePassword,
  looksLikeKey,
  looksLikeLogin,
  looksLikePassword,
  looksRandom,
} from './secret-values';

/**
 * For each of secretlint's recommended rules, a cheap pattern that any text must match for the rule to find
 * something in it. The rules are slow, and nearly all source matches none of these.
 */
export const HINTS: Record<string, RegExp> = {
  aws: /(?:CCESS|ccess)_?[Kk](?:EY|ey)|A(?:3T[A-Z0-9]|KIA|GPA|IDA|ROA|IPA|NPA|NVA|SIA)/,
  privatekey: /PRIVATE KEY/,
  npm: /npm_|_authToken=|x-oauth-basic/,
  basicauth: /:\/\/[\w-]{1,256}:[\w-]{1,256}@/,
  slack: /xox[bpaor]-|xapp-|:\/\/[Hh][Oo][Oo][Kk][Ss]\./,
  sendgrid: /SG\.\w/,
  shopify: /shp(?:pa|ca|at|ss)_/,
  stripe: /k_(?:live|test)_/,
  github: /gh[pousr]_|github_pat_/,
  gitlab: /glpat-/,
  grafana: /glc_|glsa_/,
  openai: /T3BlbkFJ/,
  anthropic: /sk-ant-/,
  groq: /gsk_/,
  huggingface: /hf_[a-zA-Z]/,
  linear: /lin_api_/,
  notion: /ntn_/,
  '1password': /ops_ey/,
  'database-connection-string': /:\/\/[^:/\s]{1,100}:[^@/\s]{1,200}@/,
  'hashicorp-vault': /hv[sbr]\./,
  vercel: /vc[piark]_/,
  databricks: /dapi[A-Fa-f0-9]/,
  docker: /dckr_pat_/,
  figma: /figd_/,
  cloudflare: /cf(?:k|ut|at)_/,
  tailscale: /tskey-/,
};

/**
 * `filter-comments` would let a comment in a file switch masking off. `gcp` condemns a service account's whole
 * file, whose key the other rules mask, and .p12 files, which are never read as text.
 */
export const UNUSED_RULES = ['filter-comments', 'gcp'];

export interface OwnRule {
  /** The secret is its first group, which must end the match, or else the whole match. */
  pattern: RegExp;
  /** For a pattern that ordinary code can match too. */
  accepts?: (secret: string) => boolean;
}

/**
 * Secrets that are known by the words around them, as in a command or a call. A rule is tried on a text that holds one
 * of its `words`, none of which may begin with another.
 */
export const PHRASE_RULES: (OwnRule & { words: string[] })[] = [
  // Commands that take a login.
  {
    words: ['curl ', 'mysql', 'sshpass', 'redis-cli', ' login '],
    pattern:
      /\b(?:curl\b[^\n|]{0,300}? (?:-u ?|--user[ =])["']?[^\s:"']{0,100}:|mysql\w{0,6} [^\n|]{0,200}?(?<= )-p["']?|(?:sshpass|\w login)\b[^\n|]{0,200}? -p ?["']?|redis-cli\b[^\n|]{0,200}? -a ["']?)([^\s"']{5,200})/g,
    accepts: couldBePassword,
  },
  {
    words: ['chpasswd'],
    pattern:
      /\b(?:echo|printf) (?:-\w )?["']?[\w.-]{1,32}:([^\s"']{5,200})(?=["']? ?\| ?(?:sudo )?chpasswd)/g,
    accepts: couldBePassword,
  },
  {
    words: ['-SecureString'],
    pattern: /ConvertTo-SecureString (?:-\w+ ){0,3}["']([^\n"']{5,200})/g,
    accepts: couldBePassword,
  },
  // libcurl takes an option and its value as two arguments.
  {
    words: ['PWD', 'PASSW'],
    pattern:
      /(?:CURLOPT_|curl\.)(?:\w*USERPWD(?:,| =>) ?["'][^\s"':]{0,100}:|\w*PASSW(?:OR)?D(?:,| =>) ?["'])([^\s"']{5,200})/g,
    accepts: couldBePassword,
  },
  // Swift and Objective-C give a value before its name.
  {
    words: ['forHTTPHeaderField:', 'forKey:'],
    pattern:
      /"([^\s"]{7,400})(?=",? for(?:HTTPHeaderField|Key): ?@?"[\w.-]{0,40}(?:token|api-?key|secret|password)")/gi,
    accepts: looksLikePassword,
  },
  // A passphrase of joined words that ends a line of prose.
  {
    words: ['ssword: ', 'ssword is ', 'ssphrase: ', 'ssphrase is '],
    pattern: /\w pass(?:word|phrase)(?::| is) ([a-z]{3,20}(?:-[a-z]{3,20}){3,9})(?=\.?\r?$)/gim,
    accepts: couldBePassword,
  },
  {
    words: ['IDENTIFIED ', 'identified by ', 'identified with '],
    pattern: /identified (?:with \w+ )?by ["']([^\n"']{5,200})/gi,
    accepts: couldBePassword,
  },
  // The last of a call's literals, after a user's name or what is to be signed.
  {
    words: 'ogin( nnect( nnection( dential( dentials( uth( uth=( nticate( ntication( eHmac jwt.'.split(' '),
    pattern:
      /(?:[Ll]ogin|[Cc]onnect|getConnection|Credentials?|[Aa]uth(?:enticate|entication)?|createHmac|jwt\.\w{4,6})=?\((?:(?:[^\n(){},]{1,120}|\{[^\n{}]{0,120}\}), ?){1,2}["']([^\s"']{7,200})(?=["'] ?(?:\)|, ?[^\s"']|, ?["'][\w-]{1,30}["']\)))/g,
    accepts: (value) => looksLikePassword(value) && !/@\w+\.|^[\w.-]+\.[a-z]+(?::\d+)?$/.test(value),
  },
  {
    words: ['Bearer ', 'Basic '],
    pattern: /\b(?:Bearer|Basic) ([\w+/.~-]{16,4000}={0,2})/g,
    accepts: looksLikeKey,
  },
  // secretlint knows a private key only bare and whole: not in a diff, in quoted lines, encrypted or cut short.
  {
    words: ['PRIVATE KEY'],
    pattern:
      /-----BEGIN [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----[^]{1,200}?(?![\dA-Fa-f]{40})[A-Za-z0-9+/]{40}(?:[^]{0,16000}?-----END [A-Z ]{0,24}-----|[A-Za-z0-9+/=]*(?:(?:\\[nr]|[^A-Za-z0-9]){1,40}[A-Za-z0-9+/=]{40,80}){0,200})/g,
  },
];

/** The formats that secretlint misses. Each hint lies in a long run of characters with no space. */
export const TOKEN_RULES: (OwnRule & { hint: RegExp })[] = [
  // The connection strings of Go's MySQL driver and of Oracle.
  {
    hint: /@tcp\(|:thin:/,
    pattern: /(?:\w:|:thin:\w+\/)([^\s"':]{5,100})(?=@tcp\(|(?<=:thin:\S{1,140})@)/g,
    accepts: couldBePassword,
  },
  // A token as a URL's whole login, as in Sentry's addresses.
  { hint: /:\/\/[\w-]{20,200}@/, pattern: /:\/\/([\w-]{20,200})(?=@)/g, accepts: looksLikeKey },
  // secretlint knows only some schemes, and neither an empty user nor punctuation in a web login.
  {
    hint: /:\/\/[^:/\s]{0,100}:[^@/\s]{1,200}@/,
    pattern: /:\/\/([^:/\s"']{0,100}:[^/\s"']{1,200})(?=@)/g,
    accepts: looksLikeLogin,
  },
  // A signed JSON Web Token.
  { hint: /\.eyJ/, pattern: /(?<![\w-])eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{20,2000}/g },
  // The keys of model providers, Stripe's webhooks, PyPI, DigitalOcean and age.
  {
    hint: /\bsk-|xai-|whsec_|pypi-Ag|_v1_|AGE-SECRET/,
    pattern: /(?<![\w-])(?:sk-|xai-|whsec_|pypi-Ag|do[opr]_v1_|AGE-SECRET-KEY-)[\w-]{32,400}/g,
    accepts: looksRandom,
  },
  // Telegram's and Discord's bots, and Discord's webhooks.
  {
    hint: /\.G[\w-]{5}\./,
    pattern: /(?<![\w-])[MNO][\w-]{23,27}\.G[\w-]{5}\.[\w-]{27,40}/g,
    accepts: looksRandom,
  },
  { hint: /:AA/, pattern: /(?<!\d)\d{8,12}:AA[\w-]{33}(?![\w-])/g },
  { hint: /\/api\/webhooks\//, pattern: /\/api\/webhooks\/\d{17,20}\/([\w-]{60,100})/g },
  // Google's API keys, old and new, then its OAuth client secrets, access tokens and refresh tokens.
  { hint: /AIza/, pattern: /(?<![A-Za-z0-9+/])AIza[\w-]{35,64}/g },
  { hint: /AQ\.A/, pattern: /\bAQ\.A[\w-]{40,200}/g },
  { hint: /GOCSPX-/, pattern: /\bGOCSPX-[\w-]{28}/g },
  { hint: /ya29\./, pattern: /\bya29\.[\w.-]{40,4000}/g },
  { hint: /1\/\/0/, pattern: /(?<=["'\s=])1\/\/0[\w-]{40,500}/g },
  // secretlint looks for these only in a file named .npmrc, and not in a diff or a script that writes one.
  { hint: /_authToken=/, pattern: /:_authToken=["']?([\w+/=.-]{16,4000})/g },
];
