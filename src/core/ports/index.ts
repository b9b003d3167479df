export type * from './library';
export type * from './model';
export type * from './storage';
export type * from './system';
