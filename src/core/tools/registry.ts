import * as l10n from '@vscode/l10n';
import type { Part, ToolDeclaration } from '../types';
import { editTool, isEdit, type ProposalDraft } from './edit';
import { grepTool } from './grep';
import { listTool } from './list';
import { readTool } from './read';
import { searchTool } from './search';
import { symbolTool } from './symbol';
import type { Tool, ToolContext, ToolNeed } from './tool';

/** To add a tool, define it in a file of its own and list it here. */
const TOOLS = new Map<string, Tool>(
  [searchTool, grepTool, listTool, readTool, symbolTool, editTool].map((tool) => [
    tool.declaration.name,
    tool,
  ]),
);

export function toolDeclarations(has: Record<ToolNeed, boolean>): ToolDeclaration[] {
  return [...TOOLS.values()].flatMap(({ needs, declaration }) => (!needs || has[needs] ? declaration : []));
}

/** More calls than this in one step would leave each too little room to be of use. */
const MOST_CALLS = 8;
/** A page of grep, or about 700 lines of code. */
const MOST_TOKENS_A_CALL = 8000;

/** The results of a reply's calls, in their order. The look-ups share the context's room. */
export async function runCalls(
  reply: Part[],
  context: ToolContext,
  proposal: ProposalDraft,
): Promise<Part[]> {
  const calls = reply.flatMap(({ functionCall }) => functionCall ?? []);
  const edited = await proposal.add(
    calls.filter(isEdit).map(({ args }) => args),
    context.attachments,
  );
  const lookUps = calls.filter((call) => !isEdit(call));
  const room = Math.min(MOST_TOKENS_A_CALL, Math.floor(context.room / Math.min(lookUps.length, MOST_CALLS)));
  const unknown = { error: `There is no such tool. Use ${[...TOOLS.keys()].join(' or ')}.` };
  const results: Part[] = [];
  for (const call of calls) {
    const { id, name, args } = call;
    const response = isEdit(call)
      ? edited.shift()
      : lookUps.indexOf(call) < MOST_CALLS
        ? await TOOLS.get(name)?.run?.(args, { ...context, room })
        : { error: 'Too many calls at once. Make this one again in the next step.' };
    results.push({
      functionResponse: { ...(id !== undefined && { id }), name, response: response ?? unknown },
    });
  }
  return results;
}

/** A reply's calls as the user sees them in the chat. Their results are in the same order. */
export function describeCalls(reply: Part[], results: Part[]): string[] {
  const responses = results.flatMap(({ functionResponse }) => functionResponse ?? []);
  return reply
    .flatMap(({ functionCall }) => functionCall ?? [])
    .map(({ name, args }, index) => {
      const label = TOOLS.get(name)?.label(args) ?? l10n.t('Called {0}', name.slice(0, 200));
      return responses[index]?.response.error === undefined ? label : l10n.t('{0} (failed)', label);
    });
}
