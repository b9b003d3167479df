// The entry point for all that runs the core. It loads zod, so start-up imports only its types.
export { Leeway } from './leeway';
export type { ChatSession } from './chat/session';
export { attachmentSchema, readModeSchema } from './types/attachment';
export { markSchema } from './types/entries';
export { actionSchema } from './types/notice';
export { sharedDailyCap } from './usage/billing';
export type { AgentMonitor } from './monitor/agent-monitor';
export { toCsv } from './monitor/csv';
export { noticeOf, ProactiveTokenMonitor } from './monitor/monitor';
export { reachOf, reportOf } from './report/report';
export { citedLine, namesIn } from './retrieval/cited-line';
export { markdownPieces, toJson, toMarkdown } from './transfer/export';
export { MAX_IMPORT_MEGABYTES } from './transfer/format';
export { checkImportSize, parseImport, type ImportedChat } from './transfer/import';
export { applyChange, changeBetween, diffOf, gitPatch, linesIn, restoreLineEnds, type Change } from './edits';
export { fenced } from './transfer/markdown';
