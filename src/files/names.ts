import { extname } from 'node:path';

const SECRET_NAMES = [
  /^\.env|\.env$/,
  /\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx)$/,
  /^id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*(?:\.bak|\.old)?$/,
  /^(?:[._]netrc|\.pgpass|\.pypirc|\.htpasswd|\.git-credentials|credentials)$/,
  /^(?:application_default_credentials|oauth_creds|client_secret.*|credentials)\.json$/,
  /^(?:\.dev\.vars|\.vault-token|\.s3cfg|\.dockercfg|kubeconfig|secrets\.(?:ya?ml|json|toml))$/,
  /\.tfstate(?:\.backup)?$/,
];
const SECRET_NAME = new RegExp(SECRET_NAMES.map((name) => name.source).join('|'), 'i');

const MEDIA_EXTENSIONS = new Set('png jpg jpeg webp heic heif pdf'.split(' '));

/** These save opening a file, and keep it out of the size limit. Any other binary is found by its bytes. */
const BINARY_EXTENSIONS = new Set(
  `gif bmp ico icns tif tiff psd avif mp3 wav flac ogg m4a mp4 mov avi mkv webm woff woff2 ttf otf eot
   zip gz tgz bz2 xz zst br 7z rar tar jar war whl vsix apk deb rpm dmg iso docx xlsx pptx
   exe dll so dylib o a rlib node wasm class pyc sqlite parquet npy npz h5 onnx safetensors gguf`.split(
    /\s+/,
  ),
);

const extensionOf = (name: string) => extname(name).slice(1).toLowerCase();

export const isSecretName = (name: string): boolean => SECRET_NAME.test(name);
export const isMediaName = (name: string): boolean => MEDIA_EXTENSIONS.has(extensionOf(name));
export const isBinaryName = (name: string): boolean => BINARY_EXTENSIONS.has(extensionOf(name));
export const isVersionControlName = (name: string): boolean => ['.git', '.hg', '.svn'].includes(name);
