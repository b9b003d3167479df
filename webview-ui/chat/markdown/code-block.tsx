import * as l10n from '@vscode/l10n';
import purify from 'dompurify';
import highlighter from 'highlight.js/lib/common';
import dart from 'highlight.js/lib/languages/dart';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import powershell from 'highlight.js/lib/languages/powershell';
import scala from 'highlight.js/lib/languages/scala';
import type { Token } from 'markdown-it';
import { useMemo } from 'preact/hooks';
import { IconButton } from '../../shared/icon';
import { post } from '../host';
import { ignoreSecondClick } from '../keys';
import { CopyButton, Toolbar } from '../toolbar';
import { applyIntent, commandOf, languageOf } from './applying';

for (const [name, grammar] of Object.entries({ dart, dockerfile, powershell, scala }))
  highlighter.registerLanguage(name, grammar);

/** Longer code is shown plain. Code that is still growing is coloured anew at every frame, so its limit is lower. */
const HIGHLIGHTED_CHARACTERS = { settled: 60_000, streaming: 8000 };
/** Some grammars take quadratic time in the length of a line. */
const LONGEST_HIGHLIGHTED_LINE = 1000;

function highlight(code: string, language: string, limit: number): string | undefined {
  if (code.length > limit || !highlighter.getLanguage(language)) return undefined;
  if (code.split('\n').some((line) => line.length > LONGEST_HIGHLIGHTED_LINE)) return undefined;
  const { value } = highlighter.highlight(code, { language });
  return purify.sanitize(value, { ALLOWED_TAGS: ['span'], ALLOWED_ATTR: ['class'] });
}

interface CodeBlockProps {
  code: string;
  /** What follows the opening fence: a language, and sometimes a path. */
  info: string;
  earlier: () => Token[];
  streaming: boolean;
  /** The reply ends inside it, so applying it would delete the rest of what it rewrites. */
  isCut: boolean;
}

export function CodeBlock({ code, info, earlier, streaming, isCut }: CodeBlockProps) {
  const language = languageOf(info);
  const limit = HIGHLIGHTED_CHARACTERS[streaming ? 'streaming' : 'settled'];
  const html = useMemo(() => highlight(code, language, limit), [code, language, limit]);
  const command = isCut ? undefined : commandOf(code, info);
  return (
    <div class="code-block">
      <div class="code-header" onClickCapture={ignoreSecondClick}>
        <span class="muted clipped">{language}</span>
        <Toolbar label={l10n.t('Code actions')}>
          <CopyButton label={l10n.t('Copy')} onClick={() => post({ kind: 'copyCode', code })} />
          <IconButton
            icon="insert"
            label={l10n.t('Insert at Cursor')}
            onClick={() => post({ kind: 'insertCode', code })}
          />
          <IconButton
            icon="git-pull-request-go-to-changes"
            label={l10n.t('Apply in Editor')}
            disabled={isCut}
            onClick={() => post(applyIntent(code, info, earlier()))}
          />
          {command && (
            <IconButton
              icon="terminal"
              label={l10n.t('Insert in Terminal')}
              onClick={() => post({ kind: 'insertCommand', command })}
            />
          )}
        </Toolbar>
      </div>
      <pre tabIndex={0}>
        {html === undefined ? (
          <code key="plain">{code}</code>
        ) : (
          <code dangerouslySetInnerHTML={{ __html: html }} />
        )}
      </pre>
    </div>
  );
}
