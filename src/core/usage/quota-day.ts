const HOUR = 3_600_000;

let pacificHour: Intl.DateTimeFormat | undefined;

function hourInPacific(time: number): number {
  pacificHour ??= new Intl.DateTimeFormat('en-US', {
    timeZone: 'America/Los_Angeles',
    hour: 'numeric',
    hourCycle: 'h23',
  });
  return Number(pacificHour.format(time));
}

/** Gemini's daily quotas begin at midnight, Pacific time. Stepping by hours is right on days of 23 and 25. */
export function quotaDayStart(now: number): number {
  let time = Math.floor(now / HOUR) * HOUR;
  while (hourInPacific(time) !== 0) time -= HOUR;
  return time;
}

export function nextQuotaReset(now: number): number {
  return quotaDayStart(quotaDayStart(now) + 26 * HOUR);
}
