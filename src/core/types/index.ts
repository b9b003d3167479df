// Schemas are imported from their own files, so that the worker and the editor start without loading zod.
export type * from './agent';
export type * from './api';
export type * from './attachment';
export type * from './edits';
export type * from './check';
export type * from './entries';
export type * from './failure';
export type * from './items';
export type * from './meter';
export type * from './notice';
export type * from './project';
export type * from './records';
export * from './content';
export * from './logged-session';
export * from './file-facts';
export * from './settings';
export * from './tokens';
export * from './translate-notice';
