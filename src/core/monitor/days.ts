/** The local midnight that lies some days before today's. Days are not all 24 hours long. */
export function dayStart(now: number, daysBefore = 0): number {
  const date = new Date(now);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() - daysBefore).getTime();
}

/** Gives a function that names the local day of a time, as 2027-01-31. It is quick for times of the same day. */
export function localDayNamer(): (at: number) => string {
  let day = { start: 0, end: 0, name: '' };
  return (at) => {
    if (at >= day.start && at < day.end) return day.name;
    const date = new Date(at);
    const name = new Date(Date.UTC(date.getFullYear(), date.getMonth(), date.getDate()))
      .toISOString()
      .slice(0, 10);
    day = { start: dayStart(at), end: dayStart(at, -1), name };
    return name;
  };
}
