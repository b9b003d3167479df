import { looksLikeKey, looksLikeLogin, looksLikePassword, looksRandom } from './secret-values';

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

interface OwnRule {
  hint: RegExp;
  /** The secret is its first group, which must end the match, or else the whole match. */
  pattern: RegExp;
  /** For a pattern that ordinary code can match too. */
  accepts?: (secret: string) => boolean;
}

/** A value in quotes is anything up to the closing one. A bare value must not be the start of an expression. */
const ASSIGNED = String.raw`(?:\\?["'])?\]?[ \t]{0,20}(?::=|=>|[:=>])[ \t]{0,20}(?:\\?["'\x60])?((?<=["'\x60])[^\s"'\x60\\]{8,4000}(?=\\?["'\x60])|[\w+/~-][\w+/~!@#%^*-]{7,4000}={0,2}(?=[\s"'\x60\\;&<,}]|$))`;

/** A value that is known for a secret by the end of its name, in code, a configuration file or a query. */
function assignedTo(names: RegExp, accepts: (value: string) => boolean): OwnRule {
  return { hint: ASSIGNMENT, pattern: new RegExp(`(?:${names.source})${ASSIGNED}`, 'gi'), accepts };
}

/** The end of such a name, and a value with a digit or mixed case in it. */
const ASSIGNMENT =
  /(?:[Ss]ecret|SECRET|[Tt]oken|TOKEN|[Kk]ey|KEY|[Bb]ase|BASE|data|[Aa]uth|AUTH|sig|[Pp]ass(?:word|wd|phrase)?|PASS(?:WORD|WD|PHRASE)?|[Pp]wd|PWD)[\\"'\] \t]{0,24}[:=>][\\"'`=> \t]{0,24}(?=[^\s"']{8})[^\s"']{0,40}?(?:\d|[a-z][A-Z])/;

/** What secretlint misses. */
export const OWN_RULES: OwnRule[] = [
  // .NET's PublicKeyToken and a list's page token are no secrets.
  assignedTo(
    /secret|token(?<!(?:publickey|page_?|next_?)token)|(?:api|secret|access|private|account|master|signing|encryption|auth)[_.-]?key(?:_base|-data)?|client-key-data|auth(?<![a-z]auth)|[?&]sig/,
    looksLikeKey,
  ),
  assignedTo(/pass(?:word|wd|phrase)|pwd(?<![a-z]pwd)|_pass/, looksLikePassword),
  {
    hint: /(?:Bearer|Basic) [\w+/.~-]{16}/,
    pattern: /\b(?:Bearer|Basic) ([\w+/.~-]{16,4000}={0,2})/g,
    accepts: looksLikeKey,
  },
  // secretlint knows only some schemes, and neither an empty user nor punctuation in a web login.
  {
    hint: /:\/\/[^:/\s]{0,100}:[^@/\s]{1,200}@/,
    pattern: /:\/\/([^:/\s"']{0,100}:[^@/\s"']{1,200})(?=@)/g,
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
  // Telegram's bots and Discord's webhooks.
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
  // secretlint knows a private key only bare and whole: not in a diff, in quoted lines, encrypted or cut short.
  {
    hint: /PRIVATE KEY/,
    pattern:
      /-----BEGIN [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----[^]{1,200}?(?![\dA-Fa-f]{40})[A-Za-z0-9+/]{40}(?:[^]{0,16000}?-----END [A-Z ]{0,24}-----|[A-Za-z0-9+/=]*(?:(?:\\[nr]|[^A-Za-z0-9]){1,40}[A-Za-z0-9+/=]{40,80}){0,200})/g,
  },
];
