import { timeIn } from './time';

/** A frame of a stack trace in Java, .NET, JavaScript, Python, Ruby, PHP, Go or Rust, or the heading of one. */
const FRAME =
  /^(?:\s+(?:at \S|File "|from \S+:\d|\.\.\. \d+ |--- End of)|#\d+ +\S+[(:]|goroutine \d+ \[|[Ss]tack ?(?:back)?trace:$|\[signal SIG)/;
const GO_FRAME = /^(?:created by |[\w./*()[\]·-]+\(.*\)$)/;
const TRACEBACK = /^Traceback \(most recent call last\)/;
const CAUSE = /^(?:Caused by:|During handling of the above|The above exception was| *---> )/;
const EXCEPTION = /^[\w.$]*(?:Exception|Error|Throwable)\b(?::|$| \[)/;
/** Indented lines beyond this many are output of their own, such as a test report, not the rest of one message. */
const MAX_WRAPPED_LINES = 10;
const KEPT_FRAMES = 6;
const MAX_LINES = 24;

export interface LogEvent {
  /** The number of its first line. */
  line: number;
  /** What tells its kind: its first line and its exceptions, without frames. */
  message: string;
  /** Its lines, with the middle of a long trace left out. Undefined for an event of one line. */
  lines: string[] | undefined;
}

/** Joins the lines of a log into events: a stack trace or a wrapped message belongs to the line before it. */
export class EventSplitter {
  lineCount = 0;
  /** One object is reused for every event, since there may be tens of millions. */
  private readonly event: LogEvent = { line: 0, message: '', lines: undefined };
  private trace: 'none' | 'frames' | 'python' | 'go' = 'none';
  /** The frames since the last line that was not one. */
  private frames: string[] = [];
  private frameCount = 0;
  private isInsideLine = false;

  constructor(private readonly onEvent: (event: LogEvent) => void) {}

  add(block: string): void {
    let start = this.isInsideLine ? block.indexOf('\n') + 1 || block.length : 0;
    while (start < block.length) {
      const end = block.indexOf('\n', start) + 1 || block.length + 1;
      this.addLine(block.slice(start, end - 1));
      start = end;
    }
    this.isInsideLine = !block.endsWith('\n');
  }

  end(): void {
    const { event } = this;
    if (this.frameCount > 0) this.keepFrames();
    if (event.line > 0) this.onEvent(event);
    this.trace = 'none';
  }

  private addLine(line: string): void {
    this.lineCount++;
    const first = line.charCodeAt(0);
    const startsWithDigit = first >= 48 && first <= 57;
    if (!startsWithDigit && (line === '' || (first <= 32 && line.trim() === ''))) return;
    if (!startsWithDigit && this.event.line > 0 && this.continues(line, first <= 32)) return;
    this.end();
    this.event.line = this.lineCount;
    this.event.message = line;
    this.event.lines = undefined;
    if (line.startsWith('Traceback (')) this.trace = 'python';
  }

  private continues(line: string, isIndented: boolean): boolean {
    const { event, trace } = this;
    if (trace !== 'none' && CAUSE.test(line)) return this.addMessage(line);
    if (FRAME.test(line)) {
      if (trace === 'none') this.trace = line.startsWith('goroutine') ? 'go' : 'frames';
      return this.addFrame(line);
    }
    if (trace === 'none') {
      const isTraceback = TRACEBACK.test(line);
      const mayContinue = isIndented
        ? (event.lines?.length ?? 0) <= MAX_WRAPPED_LINES && !timeIn(line.slice(0, 40))
        : isTraceback || (!event.lines && EXCEPTION.test(line));
      // Without times there is no telling whether a line reports the one after it.
      if (!mayContinue || !timeIn(event.message)) return false;
      if (isTraceback) this.trace = 'python';
      return this.addMessage(line);
    }
    if (isIndented || line === '}' || (trace === 'go' && GO_FRAME.test(line))) return this.addFrame(line);
    if (TRACEBACK.test(line) && event.message.endsWith(':')) {
      this.trace = 'python';
      return this.addFrame(line);
    }
    // Python names the exception after its frames. A trace that was cut short is followed by an ordinary line.
    if (trace !== 'python' || !/^[\w.]+(?::|$)/.test(line) || timeIn(line.slice(0, 40))) return false;
    this.addMessage(line);
    this.trace = 'frames';
    return true;
  }

  private addMessage(line: string): true {
    this.keepFrames();
    const { event } = this;
    if (event.lines!.length >= MAX_LINES) event.lines!.pop();
    event.lines!.push(line);
    if (event.message.length < 4000) event.message += `\n${line}`;
    return true;
  }

  /** The innermost frames say most, and Python prints them last. */
  private addFrame(line: string): true {
    if (this.frameCount++ < KEPT_FRAMES) this.frames.push(line);
    else if (this.trace === 'python') this.frames = [...this.frames.slice(1), line];
    return true;
  }

  private keepFrames(): void {
    const lines = (this.event.lines ??= [this.event.message]);
    const more = this.frameCount - this.frames.length;
    const gap = more > 0 ? [`\t[… ${more} more lines]`] : [];
    if (lines.length + KEPT_FRAMES < MAX_LINES)
      lines.push(...(this.trace === 'python' ? [...gap, ...this.frames] : [...this.frames, ...gap]));
    this.frames = [];
    this.frameCount = 0;
  }
}
