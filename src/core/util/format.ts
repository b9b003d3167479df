/** 5911388 gives "5,911,388". */
export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** 840123 gives "840k", and 1048576 gives "1.05M". */
export function formatShort(count: number): string {
  if (count < 1000) return String(Math.round(count));
  if (count < 9950) return `${Number((count / 1000).toFixed(1))}k`;
  if (count < 999_500) return `${Math.round(count / 1000)}k`;
  if (count < 999_500_000) return `${Number((count / 1e6).toPrecision(3))}M`;
  return `${Number((count / 1e9).toPrecision(3))}B`;
}

export function percentOf(tokens: number, budget: number): number {
  return Math.round((tokens / budget) * 100);
}

export function formatUsd(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2).replace(/\B(?=(\d{3})+\.)/g, ',')}`;
}

/** "1 file" or "1,200 files", for the model. What the user reads is translated instead. */
export function counted(number: number, one: string, many = `${one}s`): string {
  return `${formatCount(number)} ${number === 1 ? one : many}`;
}
