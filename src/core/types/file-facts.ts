const DIGEST_FORMATS = ['log', 'table', 'workbook', 'json'] as const;

/** The formats of which a digest can stand for a file that does not fit. */
export type DigestFormat = (typeof DIGEST_FORMATS)[number];

/** What a reader found in a file, or made of it. Plain text has none. */
export interface FileFacts {
  format?: DigestFormat | 'notebook' | 'document' | 'slides' | 'pdf' | 'generated';
  /** Its cells, slides, sheets or pages. */
  parts?: number;
  /** It was compressed with gzip. */
  unpacked?: boolean;
  /** It is too large to hold, so it is read from the disk for each use, and its tokens are estimated. */
  streamed?: boolean;
  /** How many data URIs and runs of base64 became notes. */
  encodedRuns?: number;
  /** The characters that are not valid in the encoding that it was read in. */
  unreadable?: { count: number; encoding: string };
}

export function isDigestFormat(format: FileFacts['format']): format is DigestFormat {
  return DIGEST_FORMATS.includes(format as DigestFormat);
}
