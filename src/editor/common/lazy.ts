/** A part of Leeway that is loaded and started when it is first needed. */
export class Lazy<T> {
  private starting: Promise<T> | undefined;
  private readonly listeners: ((part: T) => void)[] = [];

  constructor(private readonly start: () => Promise<T>) {}

  /** Undefined until something has asked for the part. */
  get started(): Promise<T> | undefined {
    return this.starting;
  }

  get(): Promise<T> {
    return (this.starting ??= this.start().then(
      (part) => {
        for (const listener of this.listeners) listener(part);
        return part;
      },
      (error: unknown) => {
        this.starting = undefined;
        throw error;
      },
    ));
  }

  /** Must be called before the part is first needed. It does not start it. */
  onStart(listener: (part: T) => void): void {
    this.listeners.push(listener);
  }
}
