import Mocha from 'mocha';

/** The editor calls this inside its extension host. */
export async function run(): Promise<void> {
  const mocha = new Mocha({ timeout: 60_000, color: false });
  // The suite is bundled, so Mocha has no files to load: this puts `describe` and `it` in place for the imports.
  mocha.suite.emit('pre-require', globalThis, __filename, mocha);
  await import('./shell.test');
  await import('./provider.test');
  await import('./provider-calls.test');
  const failures = await new Promise<number>((resolve) => mocha.run(resolve));
  if (failures > 0) throw new Error(`${failures} of the tests in the extension host failed.`);
}
