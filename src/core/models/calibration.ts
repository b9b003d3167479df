/** The server's count of some text, beside ours. */
export interface CountSample {
  server: number;
  local: number;
}

/** The largest ratio among this many samples is used, so a correction tightens at once and loosens only after all agree. */
const SAMPLES = 3;

/** In a smaller sample, the few tokens that a gateway adds to every request would pass for a ratio. */
const TRUSTED_TOKENS = 1000;

/** No two vocabularies differ more than twofold. A figure that does is about something else. */
const MOST_RATIO = { trusted: 2, small: 1.2 };

/** How much of a request may be uncertain for it to show that our count is exact, or by what ratio it is not. */
const MOST_UNCERTAIN_SHARE = { exact: 0.02, ratio: 0.1 };

function isTrusted({ local }: CountSample): boolean {
  return local >= TRUSTED_TOKENS;
}

/** `uncertain` is how many tokens the two counts may differ by without any difference in vocabulary. */
export function withSample(known: CountSample[], sample: CountSample, uncertain = 0): CountSample[] {
  const { server, local } = sample;
  const isExact = Math.abs(server - local) <= uncertain;
  const most = isTrusted(sample) ? MOST_RATIO.trusted : MOST_RATIO.small;
  const isUseful =
    server > 0 &&
    Math.max(server / local, local / server) <= most &&
    uncertain <= local * MOST_UNCERTAIN_SHARE[isExact ? 'exact' : 'ratio'] &&
    (isTrusted(sample) || !known.some(isTrusted));
  return isUseful ? [...known, isExact ? { server: local, local } : sample].slice(-SAMPLES) : known;
}

/** Server tokens for one local token, and whether the server has counted enough text to confirm that. */
export function correctionOf(samples: CountSample[] = []): { scale: number; calibrated: boolean } {
  const ratios = samples.map(({ server, local }) => server / local);
  return {
    scale: Math.max(...ratios, samples.length < SAMPLES ? 1 : 0),
    calibrated: samples.some(isTrusted),
  };
}
