import { formatCount, progressBar, type Activity } from '../core/common';
import { showStatus, tell } from './terminal';

const SILENCE_LOG_MS = 10_000;

/** Shows what a chat is doing: one live line on a terminal, and elsewhere a line for each wait or finished part. */
export class ProgressLine {
  private countdown: NodeJS.Timeout | undefined;
  private logged = '';

  show(activity: Activity): void {
    clearInterval(this.countdown);
    if (activity.kind === 'streaming' && activity.silentSince)
      this.showSilence(activity.model, activity.silentSince);
    if (activity.kind !== 'working' && activity.kind !== 'waiting') return;
    const line = describe(activity);
    if (process.stderr.isTTY) {
      showStatus(line);
      if (activity.kind === 'waiting')
        this.countdown = setInterval(() => showStatus(describe(activity)), 1000);
    } else if (activity.kind === 'waiting' || (activity.progress && line !== this.logged)) {
      tell((this.logged = line));
    }
  }

  private showSilence(model: string, since: number): void {
    const [write, everyMs] = process.stderr.isTTY ? [showStatus, 1000] : [tell, SILENCE_LOG_MS];
    const line = () => `Waiting for ${model} (${Math.round((Date.now() - since) / 1000)} s)`;
    this.countdown = setInterval(() => write(line()), everyMs);
  }
}

function describe(activity: Extract<Activity, { label: string }>): string {
  if (activity.kind === 'waiting') {
    return `${activity.label} (${Math.max(0, Math.ceil((activity.until - Date.now()) / 1000))} s)`;
  }
  if (!activity.progress) return activity.label;
  const { done, total } = activity.progress;
  return `${progressBar(done, total, 10)} ${activity.label} (${formatCount(done)} / ${formatCount(total)})`;
}
