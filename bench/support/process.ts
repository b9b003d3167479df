import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

const root = join(__dirname, '..', '..');

const USAGE_PROBE = join(__dirname, 'usage-probe.cjs');

export const seconds = (ms: number) => `${(ms / 1000).toFixed(2)} s`;

export function runNode(args: string[], home: string) {
  const start = performance.now();
  const { status, output } = spawnSync(process.execPath, ['--require', USAGE_PROBE, ...args], {
    cwd: root,
    // With no key, a dry run asks nothing of any server.
    env: { PATH: process.env.PATH, LEEWAY_HOME: home, HOME: home, TMPDIR: home },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (status !== 0) throw new Error(`A measured process failed: ${output[2]}`);
  const ms = performance.now() - start;
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(String(output[3])) as NodeJS.ResourceUsage;
  const cpuMs = (userCPUTime + systemCPUTime) / 1000;
  const time = `${seconds(ms)} (${seconds(cpuMs)} of CPU)`;
  return { ms, cpuMs, time, output: String(output[1]), megabytes: Math.round(maxRSS / 1024) };
}
