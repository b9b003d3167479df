import * as l10n from '@vscode/l10n';
import { formatCount, formatShort, formatUsd, type CompressionReport } from '../../src/core/common';

export function describeTokens(tokens: number): string {
  return tokens === 1 ? l10n.t('1 token') : l10n.t('{0} tokens', formatShort(tokens));
}

export function describeFiles(files: number): string {
  return files === 1 ? l10n.t('1 file') : l10n.t('{0} files', formatCount(files));
}

export function describeCost(usd: number | undefined): string {
  if (usd === undefined) return l10n.t('price unknown');
  return usd === 0 ? l10n.t('free') : formatUsd(usd);
}

export function describeReport({ before, after }: CompressionReport): string {
  return l10n.t(
    '{0} → {1} messages, {2} → {3} tokens',
    formatCount(before.messages),
    formatCount(after.messages),
    formatShort(before.tokens),
    formatShort(after.tokens),
  );
}

const LONGEST_DETAIL = 450;
const DETAIL_OPENING = 280;

/** A long detail is cut after its first sentences, so that it does not push its own headline out of sight. */
export function splitDetail(detail: string): [shown: string, rest: string] {
  const end = detail.length > LONGEST_DETAIL ? detail.lastIndexOf('. ', DETAIL_OPENING) + 1 : 0;
  return end > 0 ? [detail.slice(0, end), detail.slice(end + 1)] : [detail, ''];
}
