import * as vscode from 'vscode';
import type { Leeway } from '../../core';
import type { Confirmation, Consent, ExternalRequest, FailureKind, Notice, Part } from '../../core/common';
import { withSignal } from '../common/cancellation';
import { partsOf, toConversation } from './conversation';
import { readMessage } from './messages';
import { ToolCalls } from './tool-calls';

/** Answers requests whose conversation belongs to another extension. */
export class Responder {
  private readonly toolCalls = new ToolCalls();

  constructor(private readonly leeway: Leeway) {}

  async count(input: string | vscode.LanguageModelChatRequestMessage): Promise<number> {
    const parts = typeof input === 'string' ? [{ text: input }] : partsOf(readMessage(input));
    const [tokens = 0] = await this.leeway.worker.countParts([parts]);
    return tokens;
  }

  async respond(
    model: vscode.LanguageModelChatInformation,
    messages: readonly vscode.LanguageModelChatRequestMessage[],
    { tools = [], toolMode }: vscode.ProvideLanguageModelChatResponseOptions,
    progress: vscode.Progress<vscode.LanguageModelResponsePart>,
    token: vscode.CancellationToken,
  ): Promise<void> {
    const request: ExternalRequest = {
      model: model.id,
      ...toConversation(messages.map(readMessage), (callId) => this.toolCalls.recall(callId)),
      ...(tools.length > 0 && {
        tools: tools.map(({ name, description, inputSchema }) => ({
          name,
          description,
          parametersJsonSchema: inputSchema,
        })),
        toolMode: toolMode === vscode.LanguageModelChatToolMode.Required ? 'any' : 'auto',
      }),
    };
    const onPart = (part: Part) => {
      if (part.functionCall) {
        const { name, args = {} } = part.functionCall;
        progress.report(new vscode.LanguageModelToolCallPart(this.toolCalls.remember(part), name, args));
      } else if (part.text && !part.thought) progress.report(new vscode.LanguageModelTextPart(part.text));
    };
    let declined = false;
    const confirm = async (question: Confirmation, signal: AbortSignal): Promise<Consent> => {
      const consent = await ask(question, signal);
      declined = consent === 'no';
      return consent;
    };

    const outcome = await withSignal(token, (signal) =>
      this.leeway.complete(request, { onPart, confirm, signal }),
    );
    if (outcome.kind === 'failed' && !token.isCancellationRequested) {
      throw toError(outcome.notice, declined ? 'declined' : outcome.failure?.kind);
    }
  }
}

/** The caller has no place for a question, so it is a dialog. That cannot be closed, but need not be awaited. */
async function ask(question: Confirmation, signal: AbortSignal): Promise<Consent> {
  if (signal.aborted || question.kind === 'secret') return 'no';
  const [send, free] = [vscode.l10n.t('Send'), vscode.l10n.t('I Am on the Free Tier')];
  const answer = await Promise.race([
    vscode.window.showWarningMessage(
      vscode.l10n.t('Send this request to Gemini through Leeway?'),
      { modal: true, detail: [question.text, question.detail].filter(Boolean).join('\n\n') },
      ...(question.assumesPaid ? [send, free] : [send]),
    ),
    new Promise<undefined>((resolve) => signal.addEventListener('abort', () => resolve(undefined))),
  ]);
  return answer === undefined ? 'no' : answer === free ? 'free' : 'yes';
}

function toError({ text, detail }: Notice, cause: FailureKind | 'declined' | undefined): Error {
  const message = detail ? `${text}\n${detail}` : text;
  switch (cause) {
    case 'signedOut':
    case 'auth':
    case 'permission':
    case 'region':
      return vscode.LanguageModelError.NoPermissions(message);
    case 'declined':
    case 'rateLimit':
    case 'dailyQuota':
    case 'noQuota':
    case 'billing':
    case 'blocked':
      return vscode.LanguageModelError.Blocked(message);
    case 'modelNotFound':
      return vscode.LanguageModelError.NotFound(message);
    default:
      return new Error(message);
  }
}
