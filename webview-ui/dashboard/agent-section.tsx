import * as l10n from '@vscode/l10n';
import type { ComponentChildren } from 'preact';
import {
  describeBudget,
  describeUsage,
  type AgentSession,
  type AgentStatus,
  type Thresholds,
} from '../../src/core/common';
import { Gauge } from './gauge';
import { LevelLabel, Section } from './parts';

interface Props {
  agent: AgentStatus | AgentSession;
  thresholds: Thresholds;
  title: string;
  caption: ComponentChildren;
  /** Below the size and the limit. */
  facts: ComponentChildren;
  events: ComponentChildren;
  children: ComponentChildren;
}

/** How full the context of another program is, whether it is protected or not. */
export function AgentSection({ agent, thresholds, title, caption, facts, events, children }: Props) {
  const tools = (
    <>
      {caption}
      <LevelLabel level={agent.level} />
    </>
  );
  return (
    <Section id={`agent-${agent.id}`} title={title} tools={tools}>
      <div class="agent">
        <div class="reading">
          <Gauge meter={agent} thresholds={thresholds} />
          <div class="facts">
            <p class="headline">{describeUsage(agent.tokens, agent.budget.tokens)}</p>
            <p class="muted">{l10n.t('Limit: {0}.', describeBudget(agent.budget))}</p>
            {facts}
          </div>
        </div>
        {events}
      </div>
      {children}
    </Section>
  );
}
