/** Formats that hold settings or data. `secrets.ts` and `secrets.md` only speak of secrets. */
const DATA = 'ya?ml|json[c5]?|toml|properties|ini|cfg|conf|config|xml|txt|csv|plist|tfvars|xcconfig|env|enc';
const STAGE = 'local|dev(?:elopment)?|test|qa|stag(?:e|ing)|prod(?:uction)?|live';

/** Matched against a file's name. */
const SECRET_NAMES = [
  String.raw`^\.env|\.env(?:\.(?:${STAGE}))*$|^env\.(?:${STAGE})$|^\.flaskenv$|^\.dev\.vars`,
  String.raw`\.(?:pem|key|p8|p12|pfx|pkcs12|ppk|jks|keystore|keytab|kdbx|ovpn|tfstate|kubeconfig|publishsettings)$`,
  String.raw`^id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*$|^ssh_host_\w+_key$`,
  String.raw`^[._]netrc$|^\.(?:pgpass|pypirc|htpasswd|git-credentials|vault[-_](?:token|pass\w*)|s3cfg|boto|dockercfg|dockerconfigjson|my\.cnf|mylogin\.cnf|terraformrc|\w+_history)$`,
  String.raw`^(?:oauth_creds|client_secret.*|service[-_]?account(?:[-_]?key)?|.*firebase-adminsdk.*)\.json$`,
  String.raw`^(?:rclone\.conf|pgpass\.conf|kubeconfig(?:[._-][\w-]+)?\.ya?ml|kubeconfig)$`,
  String.raw`^\.?(?:secrets?|credentials)$|(?:^|[._-])(?:secrets?|credentials|creds)(?:[_-](?:${STAGE}))?(?:\.[\w-]+)*\.(?:${DATA})$`,
  String.raw`(?:^|[._-])(?:passwords?|api[_-]?keys?|access[_-]?keys|token|recovery[_-]codes)\.(?:txt|csv)$`,
];

/** Matched against the end of a path: these names mean a secret only in their folder. */
const SECRET_PLACES = [
  String.raw`\.kube/config[^/]*|\.docker/config\.json|gh/hosts\.ya?ml|\.?composer/auth\.json`,
  String.raw`\.ssh/(?!config$|known_hosts|authorized_keys)[^/]+(?<!\.pub)|\.gnupg/.+|\.aws/(?:sso|cli)/cache/.+`,
  String.raw`\.?secrets/(?!readme|makefile|dockerfile|owners|build$)[\w-]+(?:\.(?:txt|key))?`,
];

const SECRET_NAME = new RegExp(SECRET_NAMES.join('|'), 'i');
const SECRET_PLACE = new RegExp(`(?:^|/)(?:${SECRET_PLACES.join('|')})$`, 'i');

/** What editors, people and archivers add to the name of a copy. */
const COPY_SUFFIX =
  /(?:[._-](?:bak|backup|bk|old|orig|save|sw[op]|tmp|gz|\d+)|~)+$|(?:(?: -)? copy(?: \d+)?| \(\d+\))(?=\.|$)/gi;

/** Whether a file's name or place marks it, or a copy of it, as holding secrets. */
export function isSecretPath(path: string): boolean {
  const original = path.replaceAll('\\', '/').replace(COPY_SUFFIX, '');
  return SECRET_NAME.test(original.slice(original.lastIndexOf('/') + 1)) || SECRET_PLACE.test(original);
}
