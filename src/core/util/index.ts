// The webviews bundle these, so what needs Node's modules is imported from its own file.
export * from './abort';
export * from './errors';
export * from './format';
export * from './left-out';
export * from './queue';
export * from './short-name';
export * from './sum';
export * from './mask';
export * from './wording';
