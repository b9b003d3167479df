/** Whether a path is one of those that were unticked in a folder, or lies in one. */
export function isLeftOut(path: string, leftOut: readonly string[]): boolean {
  return leftOut.some((other) => path === other || path.startsWith(`${other}/`));
}
