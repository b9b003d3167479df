import * as l10n from '@vscode/l10n';
import { describeUsage, TokenManager, type AgentSession, type Thresholds } from '../../src/core/common';
import { Icon } from '../shared/icon';
import { post } from './host';
import { LevelLabel, Section } from './parts';
import { formatTime } from './words';

/** The context of the Gemini CLI sessions that are running in this workspace. */
export function Agents({ sessions, thresholds }: { sessions: AgentSession[]; thresholds: Thresholds }) {
  return (
    <Section
      id="agents"
      title={l10n.t('Gemini CLI in this workspace')}
      tools={
        <button type="button" class="secondary" onClick={() => post({ kind: 'openProtectedTerminal' })}>
          <Icon name="shield" />
          {l10n.t('Open Protected Terminal')}
        </button>
      }
    >
      <ul class="allowances">
        {sessions.map(({ id, model, at, tokens, window }) => {
          const percent = (100 * tokens) / window;
          const level = new TokenManager(window, thresholds).getLevel(tokens);
          return (
            <li key={id} class={level}>
              <LevelLabel level={level} />
              <strong>{describeUsage(tokens, window)}</strong>
              <span class="bar" aria-hidden="true">
                <span style={{ width: `${Math.min(100, percent)}%` }} />
              </span>
              <span class="note muted">{l10n.t('{0} · last reply {1}', model, formatTime(at))}</span>
              <button type="button" class="link note" onClick={() => post({ kind: 'continueSession', id })}>
                {l10n.t('Continue in Leeway')}
              </button>
            </li>
          );
        })}
      </ul>
    </Section>
  );
}
