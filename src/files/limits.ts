export const MEGABYTE = 1024 * 1024;

/** What one attachment may hold. Files that are skipped by name count toward none of these. */
export interface FolderLimits {
  files: number;
  totalBytes: number;
  fileBytes: number;
}

/** A file must fit in one string, and V8's strings end at 512 MB. */
export const LIMITS: FolderLimits = {
  files: 200_000,
  totalBytes: 1024 * MEGABYTE,
  fileBytes: 256 * MEGABYTE,
};

/** As base64 this fits the 15 MB of media that one request may carry. */
export const MAX_MEDIA_BYTES = 11 * MEGABYTE;
export const MAX_PDF_PAGES = 1000;
