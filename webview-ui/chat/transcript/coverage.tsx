import * as l10n from '@vscode/l10n';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatCount, type AnswerItem, type CoveredFile } from '../../../src/core/common';
import { Fold, Rows } from '../fold';
import { post, useUpdate } from '../host';
import { FileLink } from '../markdown/file-link';

const FILTERED_FROM = 12;

type Counts = NonNullable<AnswerItem['coverage']>;

function headingOf({ whole, partial, outline, total }: Counts): string {
  const all = formatCount(total);
  if (partial === total)
    return total === 1 ? l10n.t('Read 1 file in part') : l10n.t('Read {0} files in part', all);
  if (whole === total) return total === 1 ? l10n.t('Read 1 file whole') : l10n.t('Read {0} files whole', all);
  const rest = [formatCount(partial), formatCount(outline), all];
  return whole === 1
    ? l10n.t('Read 1 file whole, {0} in part and {1} in outline, of {2}', ...rest)
    : l10n.t('Read {0} files whole, {1} in part and {2} in outline, of {3}', formatCount(whole), ...rest);
}

function describeForm({ form, lines, hasDigest }: CoveredFile): string {
  if (form === 'whole') return l10n.t('whole');
  if (form === 'outline') return hasDigest ? l10n.t('digest') : l10n.t('outline');
  const ranges = lines.map(([first, last]) => (last > first ? `${first}–${last}` : first)).join(', ');
  return hasDigest ? l10n.t('digest, and lines {0}', ranges) : l10n.t('lines {0}', ranges);
}

function Files({ id }: { id: string }) {
  const [files, setFiles] = useState<CoveredFile[]>([]);
  const [filter, setFilter] = useState('');
  useUpdate('coverage', (update) => update.id === id && setFiles(update.files));
  useEffect(() => post({ kind: 'coverage', id }), [id]);
  const list = useRef<HTMLDivElement>(null);
  // The list arrives after its fold has opened.
  useLayoutEffect(() => {
    list.current?.scrollIntoView({ block: 'nearest' });
  }, [files]);
  const wanted = filter.trim().toLowerCase();
  return (
    <div ref={list}>
      {files.length >= FILTERED_FROM && (
        <input
          class="filter"
          aria-label={l10n.t('Filter files')}
          placeholder={l10n.t('Filter files')}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      <Rows
        rows={files.filter(({ path }) => path.toLowerCase().includes(wanted))}
        draw={(file) => (
          <>
            <FileLink
              reference={{ path: file.path, lines: file.form === 'partial' ? file.lines[0] : undefined }}
            >
              {file.path}
            </FileLink>{' '}
            <span class="muted">{describeForm(file)}</span>
          </>
        )}
      />
    </div>
  );
}

export function Coverage({ id, coverage }: { id: string; coverage: Counts }) {
  return (
    <Fold label={headingOf(coverage)}>
      <Files id={id} />
    </Fold>
  );
}
