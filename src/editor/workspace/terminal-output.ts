/** A build's first errors and its last lines say the most, so a long output keeps its start and its end. */
const KEPT_CHARACTERS = { start: 100_000, end: 400_000 };

// oxlint-disable no-control-regex
/** Window titles and the shell integration's marks, then colours and cursor movements, then the rest. */
const ESCAPES =
  /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]|[\x00-\x08\x0b\x0c\x0e-\x1f]/g;
/** Progress bars go to the first column in this way too. */
const TO_FIRST_COLUMN = /\x1b\[[01]?G/g;

/** What a command has written to a terminal, in bounded memory. */
export class TerminalOutput {
  private start = '';
  private end = '';
  private isCut = false;

  add(data: string): void {
    const room = Math.max(0, KEPT_CHARACTERS.start - this.start.length);
    this.start += data.slice(0, room);
    this.end += data.slice(room);
    if (this.end.length <= 2 * KEPT_CHARACTERS.end) return;
    this.end = this.end.slice(-KEPT_CHARACTERS.end);
    this.isCut = true;
  }

  /** As the user sees it: without colours, and with the last state of each line that was redrawn. */
  get text(): string {
    const { start, end, isCut } = this;
    // A credential that is cut in two would escape its mask, so only whole lines are kept.
    const raw = isCut
      ? `${start.slice(0, start.lastIndexOf('\n') + 1)}[… the middle of the output was left out …]\n${end.slice(end.indexOf('\n') + 1 || end.length)}`
      : start + end;
    const lines = raw.replace(TO_FIRST_COLUMN, '\r').replace(ESCAPES, '').split('\n');
    return lines
      .map((line) => line.split('\r').findLast(Boolean)?.trimEnd() ?? '')
      .join('\n')
      .trimEnd();
  }
}
