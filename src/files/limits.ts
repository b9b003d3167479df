import { MAX_FILE_BYTES, MEGABYTE } from '../readers/limits';

/** What one attachment may hold. Files that are skipped by name count toward none of these. */
export interface FolderLimits {
  files: number;
  totalBytes: number;
  fileBytes: number;
}

export const LIMITS: FolderLimits = {
  files: 200_000,
  totalBytes: 1024 * MEGABYTE,
  fileBytes: MAX_FILE_BYTES,
};
