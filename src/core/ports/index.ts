export type * from './edits';
export type * from './library';
export type * from './lookup';
export type * from './model';
export type * from './pack';
export type * from './ports';
export type * from './storage';
export type * from './system';
