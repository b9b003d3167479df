import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { cached, findOnPath, root, run } from './cache';

/** The headless shell comes first, since it starts sooner. */
const NAMES = [
  'chromium-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

/** The path of a Chromium: the machine's own if it has one, else one in the user's cache. */
export async function installChromium(): Promise<string> {
  const found = process.env.LEEWAY_CHROMIUM ?? (await findOnPath(...NAMES, chromium.executablePath()));
  if (found) return found;
  // Ubuntu counts as Debian too, but its Chromium package only points to a snap.
  if (existsSync('/etc/debian_version') && !existsSync('/etc/dpkg/origins/ubuntu')) {
    return path.join(await cached('chromium-debian', unpackDebianChromium), 'chromium');
  }
  console.error("Downloading Playwright's Chromium. This happens once.");
  await run(process.execPath, [
    path.join(root, 'node_modules/playwright-core/cli.js'),
    'install',
    'chromium',
  ]);
  return chromium.executablePath();
}

/** Unpacks Debian's package and the libraries that the machine lacks. It needs no root and installs nothing. */
async function unpackDebianChromium(folder: string): Promise<void> {
  const apt = path.join(folder, 'apt');
  const archives = path.join(apt, 'archives');
  await mkdir(path.join(apt, 'lists/partial'), { recursive: true });
  await mkdir(path.join(archives, 'partial'), { recursive: true });
  const own = [`-oDir::State::Lists=${apt}/lists`, `-oDir::Cache=${apt}`, '-oDebug::NoLocking=1'];
  await run('apt-get', [...own, 'update']);
  const download = ['install', '--yes', '--download-only', '--no-install-recommends'];
  await run('apt-get', [...own, ...download, 'chromium', 'fonts-dejavu-core']);
  for (const file of await readdir(archives)) {
    if (file.endsWith('.deb')) await run('dpkg-deb', ['--extract', path.join(archives, file), folder]);
  }
  await rm(apt, { recursive: true });

  await writeFile(
    path.join(folder, 'fonts.conf'),
    `<fontconfig>
  <dir prefix="relative">usr/share/fonts</dir>
  <dir>/usr/share/fonts</dir>
  <include prefix="relative" ignore_missing="yes">etc/fonts/conf.d</include>
  <include ignore_missing="yes">/etc/fonts/conf.d</include>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
`,
  );
  await writeFile(
    path.join(folder, 'chromium'),
    `#!/bin/sh
here=$(dirname "$0")
libraries=$(uname -m)-linux-gnu
export LD_LIBRARY_PATH="$here/usr/lib/$libraries:$here/usr/lib/$libraries/pulseaudio:$here/lib/$libraries"
export FONTCONFIG_FILE="$here/fonts.conf"
exec "$here/usr/lib/chromium/chromium" "$@"
`,
    { mode: 0o755 },
  );
}
