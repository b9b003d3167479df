import { extname } from 'node:path';

const IMAGE_EXTENSIONS = new Set('png jpg jpeg webp heic heif'.split(' '));

/** These save opening a file, and keep it out of the size limit. Any other binary is found by its bytes. */
const BINARY_EXTENSIONS = new Set(
  `gif bmp ico icns tif tiff psd avif mp3 wav flac ogg m4a mp4 mov avi mkv webm woff woff2 ttf otf eot
   zip tgz bz2 xz zst br 7z rar tar jar war whl vsix apk deb rpm dmg iso doc xls ppt
   exe dll so dylib o a rlib node wasm class pyc sqlite parquet npy npz h5 onnx safetensors gguf`.split(
    /\s+/,
  ),
);

const extensionOf = (name: string) => extname(name).slice(1).toLowerCase();

export const isImageName = (name: string): boolean => IMAGE_EXTENSIONS.has(extensionOf(name));
export const isBinaryName = (name: string): boolean =>
  BINARY_EXTENSIONS.has(extensionOf(name.replace(/\.gz$/i, '')));
