import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import type { Attachment } from '../../../src/core/types/attachment';

const scratch = mkdtempSync(join(tmpdir(), 'leeway-files-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export const noPause = async () => {};

/** Split so that no scanner takes this file for a leak. */
export const GOOGLE_KEY = 'AI' + 'zaSyD4x9Qm2Lr7Vt1Nc8Kp3Hw6Bf0Zj5Ye-_uG';

/** A folder's name is in every path that is sent. With six digits it has the same tokens in every run. */
let folderNumber = 700_000;

/** A new folder of files. They are dated in the past, so that their stamps are trusted. */
export function folderOf(files: Record<string, string | Uint8Array>): string {
  const root = join(scratch, `folder-${folderNumber++}`);
  mkdirSync(root);
  for (const [path, content] of Object.entries(files)) {
    const location = join(root, path);
    mkdirSync(dirname(location), { recursive: true });
    writeFileSync(location, content);
    utimesSync(location, 1e9, 1e9);
  }
  return root;
}

export function attach(path: string, label = 'project', more: Partial<Attachment> = {}): Attachment {
  return { id: path, label, source: { kind: 'path', path }, ...more };
}

/** A valid image of one pixel, padded with a private chunk. */
export function png(padding = 0): Buffer {
  const chunk = (type: string, data: Buffer) => {
    const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    bytes.writeUInt32BE(data.length);
    bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
    return bytes;
  };
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.from('00000001000000010800000000', 'hex')),
    chunk('paDd', Buffer.alloc(padding)),
    chunk('IDAT', deflateSync(Buffer.alloc(2))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

/** A valid PDF with one line on each page, padded with a stream that nothing uses. */
export function pdf(pages: string[], padding = 0): Buffer {
  const stream = (body: string) => `<</Length ${body.length}>>\nstream\n${body}\nendstream`;
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${5 + 2 * at} 0 R`).join(' ')}]>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    stream('x'.repeat(padding)),
    ...pages.flatMap((line, at) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>/Contents ${6 + 2 * at} 0 R>>`,
      stream(`BT /F 12 Tf 50 700 Td (${line}) Tj ET`),
    ]),
  ];
  let body = '%PDF-1.4\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, '0')} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + table + trailer);
}

/** Runs git with none of this machine's system settings, and gives what it printed. */
export function git(folder: string, ...args: string[]): string {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.org'];
  const env = { ...process.env, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...identity, ...args], { cwd: folder, env, encoding: 'utf8', stdio: 'pipe' });
}
