import { setFlagsFromString } from 'node:v8';

/**
 * A command is over before most optimised code has repaid its compiling, which took a fifth of the time of reading
 * a large folder. So V8 optimises later, and inlines less. Later versions of Node compile in other stages, and would
 * complain of these flags.
 */
export function limitCompiler(): void {
  if (!process.versions.node.startsWith('20.')) return;
  setFlagsFromString('--interrupt-budget=400000');
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=150');
}
