/** Decayed sums of the server's counts and ours for the same requests, so that large and recent ones weigh most. */
interface Calibration {
  server: number;
  local: number;
}

const DECAY = 0.5;

/** Below this much evidence, the few tokens that a server adds to every request would pass for a ratio. */
const TRUSTED_TOKENS = 1000;

/** No two vocabularies differ more than twofold. A figure that does is about something else. */
const MOST_PLAUSIBLE = 2;

export function calibrate(
  known: Calibration | undefined,
  server: number,
  local: number,
): Calibration | undefined {
  if (local <= 0 || server > local * MOST_PLAUSIBLE || local > server * MOST_PLAUSIBLE) return known;
  return { server: (known?.server ?? 0) * DECAY + server, local: (known?.local ?? 0) * DECAY + local };
}

/** Server tokens for one local token, and whether there is evidence enough to drop the safety margin. */
export function correctionOf(calibration: Calibration | undefined): { scale: number; calibrated: boolean } {
  if (!calibration) return { scale: 1, calibrated: false };
  const calibrated = calibration.local >= TRUSTED_TOKENS;
  const scale = calibration.server / calibration.local;
  // On thin evidence, only a correction that a vocabulary could plausibly cause is applied.
  return { scale: calibrated || Math.abs(scale - 1) <= 0.2 ? scale : 1, calibrated };
}
