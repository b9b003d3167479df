import * as l10n from '@vscode/l10n';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { ToolItem } from '../../../src/core/common';
import type { StepDetails } from '../../../src/protocol/chat';
import { Fold } from '../fold';
import { post, useUpdate } from '../host';
import { FileLink } from '../markdown/file-link';
import { parseReference } from '../markdown/references';

/** The place that begins a row of grep, or the file in the heading of a passage. */
const PLACE = /^(File )?((?<=File )[^,]+?(?=, lines | \(|$)|[^:|]+:\d+(?=: ))(.*)$/s;

function Line({ text }: { text: string }) {
  const [, before, place = '', after] = PLACE.exec(text) ?? [];
  const reference = parseReference(place);
  if (!reference) return <>{`${text}\n`}</>;
  return (
    <>
      {before}
      <FileLink reference={reference}>{place}</FileLink>
      {`${after}\n`}
    </>
  );
}

function Details({ id, index }: { id: string; index: number }) {
  const [details, setDetails] = useState<StepDetails>();
  useUpdate('step', (update) => update.id === id && update.index === index && setDetails(update.details));
  useEffect(() => post({ kind: 'openStep', id, index }), [id, index]);
  const result = useRef<HTMLPreElement>(null);
  // The result arrives after its fold has opened.
  useLayoutEffect(() => {
    result.current?.scrollIntoView({ block: 'nearest' });
  }, [details]);
  if (!details) return null;
  return (
    <>
      <p class="call muted">{details.call}</p>
      <pre ref={result} class="result" tabIndex={0} role="group" aria-label={l10n.t('What the model got')}>
        {details.result
          .trimEnd()
          .split('\n')
          .map((text, at) => (
            <Line key={at} text={text} />
          ))}
      </pre>
    </>
  );
}

/** Each of a reply's calls, which opens to show what the model got. */
export function ToolSteps({ item: { id, steps } }: { item: ToolItem }) {
  return (
    <div class="steps">
      {steps.map((step, index) => (
        <Fold key={index} label={step}>
          <Details id={id} index={index} />
        </Fold>
      ))}
    </div>
  );
}
