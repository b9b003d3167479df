/** Each layer of the core imports only from those before it. */
const LAYERS = [
  'util',
  'types',
  'ports',
  'transcript',
  'retrieval',
  'edits',
  'models',
  'usage',
  'request',
  'context',
  'privacy',
  'tools',
  'jobs',
  'chat',
  'monitor',
  'report',
  'transfer',
];

const rules = [
  { name: 'no-circle-of-files', from: {}, to: { circular: true } },
  { name: 'no-circle-of-folders', scope: 'folder', from: {}, to: { circular: true } },
  ...LAYERS.map((layer, index) => ({
    name: `${layer}-imports-only-earlier-layers`,
    from: { path: `^src/core/${layer}/` },
    to: { pathNot: `^src/core/(${LAYERS.slice(0, index + 1).join('|')})/` },
  })),
  { name: 'core-imports-only-the-core', from: { path: '^src/core/' }, to: { pathNot: '^src/core/' } },
  {
    name: 'use-an-entry-point-of-the-core',
    from: { path: '^src/(editor|cli|proxy|protocol|extension)' },
    to: { path: '^src/core/', pathNot: '^src/core/(index|common)\\.ts$' },
  },
];

module.exports = {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  // swc keeps type imports, which count too.
  options: { parser: 'swc', includeOnly: '^src/', enhancedResolveOptions: { extensions: ['.ts'] } },
};
