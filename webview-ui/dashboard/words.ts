import * as l10n from '@vscode/l10n';
import { formatCount, formatShort, type FailureKind, type InsightAction } from '../../src/core/common';

function dateFormat(options: Intl.DateTimeFormatOptions): (at: number) => string {
  const format = new Intl.DateTimeFormat(document.documentElement.lang, options);
  return (at) => format.format(at);
}

/** A day comes by its name, as 2027-01-31, and must read the same in every time zone. */
function dayFormat(options: Intl.DateTimeFormatOptions): (date: string) => string {
  const format = dateFormat({ ...options, timeZone: 'UTC' });
  return (date) => format(Date.parse(date));
}

export const formatDay = dayFormat({ month: 'short', day: 'numeric' });
export const formatDate = dayFormat({ dateStyle: 'medium' });
export const formatTime = dateFormat({ month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

export function folderName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}
export const formatClock = dateFormat({ timeStyle: 'medium' });

export function formatDuration(ms: number): string {
  return ms < 995 ? l10n.t('{0} ms', Math.round(ms)) : l10n.t('{0} s', (ms / 1000).toFixed(1));
}

/** A share of nothing is no share at all, and a small one is not none. */
export function formatShare(part: number, whole: number): string {
  if (whole === 0) return '–';
  return part > 0 && part / whole < 0.005 ? '<1%' : `${Math.round((part / whole) * 100)}%`;
}

export function formatChange(before: number, after: number): string {
  return `${formatShort(before)} → ${formatShort(after)}`;
}

/** Why a request has no answer, which a newer release may have recorded in a word that this one does not know. */
export function describeOutcome(outcome: string): string {
  const words: Record<FailureKind | 'stopped' | 'mustWait' | 'cannotFit' | 'dailyCap', string> = {
    stopped: l10n.t('Stopped'),
    mustWait: l10n.t('Told to retry later'),
    cannotFit: l10n.t('Cannot be made to fit'),
    dailyCap: l10n.t('Daily cap reached'),
    overflow: l10n.t('Input too long'),
    rateLimit: l10n.t('Rate limit'),
    dailyQuota: l10n.t('Daily quota used up'),
    noQuota: l10n.t('No quota'),
    billing: l10n.t('Billing problem'),
    modelNotFound: l10n.t('Model not found'),
    overloaded: l10n.t('Model overloaded'),
    server: l10n.t('Server error'),
    network: l10n.t('Network error'),
    stream: l10n.t('Reply interrupted'),
    outputLimit: l10n.t('Output size refused'),
    badConfig: l10n.t('Configuration refused'),
    blocked: l10n.t('Blocked'),
    badHistory: l10n.t('History refused'),
    badMedia: l10n.t('Image or PDF refused'),
    endpoint: l10n.t('Wrong URL, proxy or certificate'),
    payloadTooLarge: l10n.t('Request too large'),
    signedOut: l10n.t('Not signed in'),
    auth: l10n.t('Sign-in refused'),
    permission: l10n.t('Permission denied'),
    region: l10n.t('Region not supported'),
    other: l10n.t('Failed'),
  };
  return Object.hasOwn(words, outcome) ? words[outcome as keyof typeof words] : outcome;
}

export function labelOf(action: InsightAction): string {
  if (action.kind === 'setCap') return l10n.t('Set Cap to {0}', formatCount(action.tokens));
  return {
    compress: l10n.t('Compress Context'),
    ignoreFiles: l10n.t('Edit .geminiignore'),
    leaveOut: l10n.t('Leave Out'),
    newChat: l10n.t('New Chat'),
    openProtectedTerminal: l10n.t('Open Protected Terminal'),
    openSetting: l10n.t('Change Setting'),
    selectModel: l10n.t('Select Model'),
  }[action.kind];
}
