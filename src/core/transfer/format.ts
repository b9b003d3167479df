/** What opens a JSON export. The version rises when an older Leeway could no longer read the entries. */
export const EXPORT_FORMAT = { format: 'leeway-export', version: 2 } as const;

/** Half of the longest string that the runtime can hold. Leeway's own export is read by lines, and has no limit. */
export const MAX_IMPORT_MEGABYTES = 256;
