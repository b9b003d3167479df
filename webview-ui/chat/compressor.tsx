import * as l10n from '@vscode/l10n';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import {
  formatCount,
  STRATEGIES,
  type CompressionPreview,
  type PreviewGroup,
  type StrategyName,
} from '../../src/core/common';
import type { Compressor, Panel } from '../../src/protocol/chat';
import { IconButton } from '../shared/icon';
import { Fold, Rows } from './fold';
import { post } from './host';
import { isEscape } from './keys';
import { Markdown } from './markdown/markdown';
import { describeCost, describeReport, describeTokens } from './wording';

function describeStrategies(): Record<StrategyName, { name: string; does: string }> {
  return {
    auto: { name: l10n.t('Automatic'), does: l10n.t('Summarises old turns; keeps recent ones and pins.') },
    'recent-first': { name: l10n.t('Recent first'), does: l10n.t('Keeps the newest turns that fit.') },
    summary: { name: l10n.t('Summary'), does: l10n.t('Replaces old turns with one summary.') },
    'chunk-and-summarize': {
      name: l10n.t('Chunk and summarise'),
      does: l10n.t('Summarises a history of any size, piece by piece.'),
    },
    relevance: { name: l10n.t('Relevance'), does: l10n.t('Keeps old passages that bear on the question.') },
  };
}

function Group({ name, group }: { name: string; group: PreviewGroup }) {
  if (group.messages === 0) return null;
  const messages =
    group.messages === 1 ? l10n.t('1 message') : l10n.t('{0} messages', formatCount(group.messages));
  return (
    <Fold label={`${name}: ${messages}, ${describeTokens(group.tokens)}`}>
      <Rows rows={group.samples} draw={(sample) => <span class="clipped">{sample}</span>} />
    </Fold>
  );
}

function Preview({ preview }: { preview: CompressionPreview }) {
  const { report, summary, summaryProblem, focused } = preview;
  return (
    <div class="preview">
      <p>
        <strong>{describeReport(report)}</strong>
      </p>
      <Group name={l10n.t('Stays')} group={preview.kept} />
      <Group name={l10n.t('Shortened')} group={preview.shortened} />
      <Group name={l10n.t('Summarised')} group={preview.summarised} />
      <Group name={l10n.t('Goes')} group={preview.dropped} />
      {summary && (
        <Fold
          label={l10n.t('Summary: {0}, {1}', describeTokens(summary.tokens), describeCost(report.costUsd))}
        >
          <Markdown text={summary.text} />
        </Fold>
      )}
      {summaryProblem && <p>{summaryProblem}</p>}
      {focused.length > 0 && <p>{l10n.t('Moves from Whole to Focus: {0}', focused.join(', '))}</p>}
      <p class="muted">{l10n.t('Nothing is deleted, and you can undo this.')}</p>
    </div>
  );
}

export function CompressorCard({ compressor, panel }: { compressor: Compressor; panel: Panel }) {
  const [strategy, setStrategy] = useState(panel.strategy);
  const [target, setTarget] = useState('');
  const [focus, setFocus] = useState(compressor.focus ?? '');
  const first = useRef<HTMLSelectElement>(null);
  const submit = useRef<HTMLButtonElement>(null);
  const { stage } = compressor;
  useLayoutEffect(() => first.current?.focus(), []);
  useLayoutEffect(() => {
    // The form was disabled while it worked, which took the focus out of it.
    if (stage !== 'preview' && stage !== 'nothing') return;
    if (document.hasFocus()) submit.current?.focus();
    submit.current?.scrollIntoView({ block: 'nearest' });
  }, [stage]);

  const strategies = describeStrategies();
  const close = () => post({ kind: 'closeCompressor' });
  const options = { strategy, targetTokens: Number(target) || undefined, focus: focus.trim() || undefined };
  return (
    <form
      class="card compressor"
      aria-labelledby="compressor"
      onKeyDown={(event) => isEscape(event) && close()}
      // A preview no longer holds once an option changes.
      onInput={() => stage !== 'options' && post({ kind: 'openCompressor' })}
      onSubmit={(event) => {
        event.preventDefault();
        post(stage === 'preview' ? { kind: 'applyCompression' } : { kind: 'previewCompression', options });
      }}
    >
      <header>
        <h2 id="compressor">{l10n.t('Compress Context')}</h2>
        <IconButton icon="close" label={l10n.t('Close')} onClick={close} />
      </header>
      <fieldset disabled={stage === 'working'}>
        <label>
          {l10n.t('Strategy')}
          <select
            ref={first}
            value={strategy}
            aria-describedby="strategy"
            onInput={(event) => setStrategy(STRATEGIES[event.currentTarget.selectedIndex] ?? strategy)}
          >
            {STRATEGIES.map((name) => (
              <option key={name} value={name}>
                {strategies[name].name}
              </option>
            ))}
          </select>
        </label>
        <label>
          {l10n.t('Target tokens')}
          <input
            type="number"
            min={1}
            max={panel.meter?.budget.tokens}
            value={target}
            placeholder={l10n.t('Automatic')}
            onInput={(event) => setTarget(event.currentTarget.value)}
          />
        </label>
        <p class="muted wide" id="strategy">
          {strategies[strategy].does}
        </p>
        <label class="wide">
          {l10n.t('Focus (optional)')}
          <input
            value={focus}
            placeholder={l10n.t('keep the migration details')}
            onInput={(event) => setFocus(event.currentTarget.value)}
          />
        </label>
      </fieldset>
      <div role="status">
        {compressor.stage === 'preview' && <Preview preview={compressor.preview} />}
        {stage === 'nothing' && <p>{l10n.t('There is nothing to gain at this target.')}</p>}
      </div>
      <div class="buttons">
        <button ref={submit} disabled={stage === 'working' || panel.activity.kind !== 'idle'}>
          {stage === 'preview' ? l10n.t('Apply') : l10n.t('Preview')}
        </button>
      </div>
    </form>
  );
}
