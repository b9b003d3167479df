export const MEGABYTE = 1024 * 1024;

/** A log, table or JSON file past this size fits no context window, so it is streamed and never held. */
export const MAX_HELD_BYTES = 32 * MEGABYTE;
export const MAX_STREAMED_BYTES = 4096 * MEGABYTE;
/** Any other file must fit in one string, and V8's strings end at 512 MB. An archive may unpack to as much. */
export const MAX_FILE_BYTES = 256 * MEGABYTE;

/** As base64 this fits the 15 MB of media that one request may carry. */
export const MAX_MEDIA_BYTES = 11 * MEGABYTE;
export const MAX_PDF_PAGES = 1000;

/** How much of a file is read and masked at a time. */
export const BLOCK_BYTES = 2 ** 20;
