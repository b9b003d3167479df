/** A label holds its folders, for which a narrow panel has no room. It keeps those that tell it from its neighbours. */
export function shortName(label: string, neighbours: { label: string }[] = []): string {
  const steps = label.split('/');
  const ends = steps.map((_, count) => steps.slice(-1 - count).join('/'));
  const isShared = (end: string) =>
    neighbours.some((other) => other.label !== label && `/${other.label}`.endsWith(`/${end}`));
  return ends.find((end) => !isShared(end)) ?? label;
}
