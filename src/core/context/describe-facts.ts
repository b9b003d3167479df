import * as l10n from '@vscode/l10n';
import type { DigestFormat, FileFacts } from '../types';
import { phrase, type Wording } from '../util';
import { formatCount } from '../util/format';

/** What was made of a file, in a word or two for its chip. Undefined if it goes as it is. */
export function labelOfFacts({ format, parts = 0, unpacked }: FileFacts): string | undefined {
  if (format === 'notebook') return parts === 1 ? l10n.t('1 cell') : l10n.t('{0} cells', formatCount(parts));
  if (format === 'workbook')
    return parts === 1 ? l10n.t('1 sheet') : l10n.t('{0} sheets', formatCount(parts));
  if (format === 'document' || format === 'slides' || format === 'pdf') return l10n.t('Text');
  return unpacked ? l10n.t('Unpacked') : undefined;
}

export function labelOfDigest(format: DigestFormat): string {
  if (format === 'log') return l10n.t('Log digest');
  return format === 'json' ? l10n.t('JSON shape') : l10n.t('Table digest');
}

export function describeDigest(format: DigestFormat): string {
  if (format === 'log')
    return l10n.t(
      'Sends every kind of event with its exact count, and the lines that bear on your question.',
    );
  return format === 'json'
    ? l10n.t('Sends its shape with exact counts, and the parts that bear on your question.')
    : l10n.t('Sends exact figures for each column, sample rows, and the rows that bear on your question.');
}

/** What was made of a file, in sentences. Characters that could not be read are a warning of their own. */
export function describeFacts(facts: FileFacts): string {
  return [
    facts.unpacked && l10n.t('Unpacked from gzip.'),
    describeFormat(facts),
    facts.encodedRuns &&
      l10n.t(
        'Encoded data, such as an embedded image, goes as a note ({0}).',
        formatCount(facts.encodedRuns),
      ),
    facts.streamed && l10n.t('Too large to send whole; its tokens are estimated.'),
  ]
    .filter(Boolean)
    .join(' ');
}

function describeFormat({ format }: FileFacts): string | undefined {
  switch (format) {
    case 'notebook':
      return l10n.t('Goes as cells and their output. Long output is cut, and a plot is a note.');
    case 'workbook':
      return l10n.t('Each sheet goes as CSV, with the values of its formulas.');
    case 'slides':
      return l10n.t('Goes as the text of its slides and notes, without pictures.');
    case 'document':
    case 'pdf':
      return l10n.t('Goes as its text, without pictures.');
    case 'generated':
      return l10n.t('Generated, so it goes as a note. Attach it by name to send it.');
    default:
      return undefined;
  }
}

export function describeUnreadable(
  path: string,
  { count, encoding }: NonNullable<FileFacts['unreadable']>,
): Wording {
  return count === 1
    ? phrase(
        '1 character of {0} could not be read as {1}. Name its encoding in files.encoding or with --encoding.',
        path,
        encoding,
      )
    : phrase(
        '{0} characters of {1} could not be read as {2}. Name its encoding in files.encoding or with --encoding.',
        formatCount(count),
        path,
        encoding,
      );
}
