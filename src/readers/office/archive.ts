import { posix } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { crc32 } from 'node:zlib';
import { Parser } from 'htmlparser2';
import { fromBufferPromise, type Entry, type ZipFile } from 'yauzl';
import { messageOf, phrase, type Wording } from '../../core/util';
import { allBytes, unpacksPastLimit } from '../bytes';
import { withLineFeeds } from '../decode';
import { MAX_FILE_BYTES } from '../limits';
import { Unreadable, type Input } from '../reader';

/** Office wraps an encrypted file in its old container, as it does a `.doc` or `.xls`. */
const OLD_CONTAINER = 'd0cf11e0a1b11ae1';
/** Begins each item of a zip's list of parts. */
const LISTED_PART = 'PK\x01\x02';
const MAX_DEPTH = 500;

/** Names come without their namespace prefix, which differs between the programs that write these files. */
interface XmlHandlers {
  open?(name: string, attributes: Record<string, string>): void;
  text?(text: string): void;
  close?(name: string): void;
}

interface Relationship {
  id: string;
  /** The last word of its type, such as `worksheet`. */
  type: string;
  /** The path of the part that it leads to. */
  part: string;
}

/** A Word, PowerPoint or Excel file: a zip of XML parts, each of which is streamed. */
export class OfficeArchive {
  private unpacked = 0;

  private constructor(
    private readonly zip: ZipFile,
    private readonly entries: Map<string, Entry>,
    private readonly pause: Input['pause'],
  ) {}

  static async open(input: Input): Promise<OfficeArchive> {
    const bytes = await allBytes(input);
    if (bytes.toString('hex', 0, 8) === OLD_CONTAINER) {
      throw bytes.includes('EncryptedPackage', 0, 'utf16le')
        ? needsPassword()
        : new Unreadable(phrase('an Office file in the old format; save it as .docx, .pptx or .xlsx'));
    }
    const zip = await fromBufferPromise(bytes).catch(() =>
      refuseDamaged(phrase('cut short, or not a zip archive')),
    );
    const entries = new Map<string, Entry>();
    // Part names are not case-sensitive.
    for await (const entry of blamingFile(zip.eachEntry())) {
      // No checksum covers the list of parts, and one that it lost would be left out unnoticed.
      const { fileName } = await zip.readLocalFileHeaderPromise(entry).catch(blameFile);
      if (!fileName.equals(entry.fileNameRaw)) refuseDamaged(phrase('its list of parts is wrong'));
      entries.set(entry.fileName.toLowerCase(), entry);
      await input.pause();
    }
    const listEnd = Number(zip.readEntryCursor);
    if (bytes.indexOf(LISTED_PART, listEnd) === listEnd) refuseDamaged(phrase('its list of parts is wrong'));
    return new OfficeArchive(zip, entries, input.pause);
  }

  /** The part that holds the document, the presentation or the workbook. */
  async mainPart(usual: string): Promise<string> {
    return (await this.relationshipsOf('')).find(({ type }) => type === 'officeDocument')?.part ?? usual;
  }

  async relationshipsOf(part: string): Promise<Relationship[]> {
    const folder = posix.dirname(part);
    const list = posix.join(folder, '_rels', `${posix.basename(part)}.rels`);
    const found: Relationship[] = [];
    if (!this.entries.has(list.toLowerCase())) return found;
    await this.parse(list, {
      open(name, { Id: id = '', Type: type = '', Target: target = '' }) {
        if (name === 'Relationship')
          found.push({ id, type: posix.basename(type), part: posix.resolve('/', folder, target).slice(1) });
      },
    });
    return found;
  }

  async parse(part: string, handlers: XmlHandlers): Promise<void> {
    const entry = this.entries.get(part.toLowerCase()) ?? refuseDamaged(phrase('{0} is missing', part));
    if (entry.isEncrypted()) throw needsPassword();
    // yauzl stops an entry that unpacks to more than it declares.
    this.unpacked += entry.uncompressedSize;
    if (this.unpacked > MAX_FILE_BYTES) throw unpacksPastLimit();

    const parser = createParser(handlers);
    const decoder = new StringDecoder();
    let checksum = 0;
    const stream = await this.zip.openReadStreamPromise(entry).catch(blameFile);
    for await (const chunk of blamingFile<Buffer>(stream)) {
      checksum = crc32(chunk, checksum);
      parser.write(decoder.write(chunk));
      await this.pause();
    }
    if (checksum !== entry.crc32) refuseDamaged(phrase('{0} fails its checksum', part));
    parser.end();
  }
}

function createParser(handlers: XmlHandlers): Parser {
  let depth = 0;
  return new Parser(
    {
      onopentag(name, attributes) {
        // The parser's time grows with the square of the depth.
        if (++depth > MAX_DEPTH) refuseDamaged(phrase('its XML is nested too deeply'));
        handlers.open?.(localName(name), attributes);
      },
      ontext: (text) => handlers.text?.(withLineFeeds(text)),
      onclosetag(name) {
        depth--;
        handlers.close?.(localName(name));
      },
    },
    { xmlMode: true },
  );
}

function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}

/** An attribute that has a namespace prefix, such as `w:val` or `r:id`. */
export function prefixed(attributes: Record<string, string>, name: string): string | undefined {
  return Object.entries(attributes).find(([key]) => key.endsWith(`:${name}`))?.[1];
}

/** Only the archive's own errors are blamed on the file; those of the loop that reads it pass unchanged. */
async function* blamingFile<T>(items: AsyncIterable<T>): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    blameFile(error);
  }
}

function blameFile(error: unknown): never {
  refuseDamaged(messageOf(error).replace(/\.(?: .*)?$/, ''));
}

function refuseDamaged(cause: Wording): never {
  throw new Unreadable(phrase('a damaged Office file ({0})', cause));
}

function needsPassword(): Unreadable {
  return new Unreadable(phrase('an Office file that needs a password'));
}
