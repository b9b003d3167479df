import * as z from 'zod';
import { actionSchema, markSchema } from '../core';
import type {
  AgentSession,
  AgentStatus,
  KnownQuota,
  Meter,
  MeterSnapshot,
  Report,
  Thresholds,
  TokenNode,
  UsageLimit,
} from '../core/common';

/** The current chat at this moment. It is sent as the user types, so nothing in it comes from the ledger. */
export interface Live {
  title: string;
  /** Missing until the chat is first measured. */
  meter?: Meter;
  reading?: MeterSnapshot;
  thresholds: Thresholds;
  turnsLeft?: number;
  busy: boolean;
  canUndo: boolean;
  /** The ids of the attachments that are folders. */
  folders: string[];
}

export interface Limits {
  dailyCapUsd: number;
  /** What counts toward the cap, which Gemini CLI's own sessions do not. */
  todayUsd: number;
  quotas: KnownQuota[];
  /** Those of the model that would answer. They run out with no change to the chat, so they are not the meter's. */
  usageLimits: UsageLimit[];
  now: number;
  /** The sessions that Gemini CLI is running in this workspace. */
  agents: AgentSession[];
  pricesDate: string;
}

/** One folder of a tree, with two levels below it. */
export interface FolderView {
  label: string;
  folder: TokenNode;
  /** Of the whole tree, less what is left out. */
  tokens: number;
  /** Missing for files that were only counted, of which nothing can be left out. */
  leftOut?: string[];
}

export type ToDashboard =
  /** With no `folder` none is open, and with no `view` its files are being counted. */
  | { kind: 'folder'; folder?: { view?: FolderView } }
  | { kind: 'live'; live: Live }
  | { kind: 'report'; report: Report }
  | { kind: 'limits'; limits: Limits }
  /** The programs that are sending through a proxy now, in any process. */
  | { kind: 'proxied'; agents: AgentStatus[] }
  /** Why the history could not be read, or what the user asked for could not be done. */
  | { kind: 'problem'; text: string };

export const filterSchema = z.object({
  days: z.literal([1, 7, 30, 90, 365]),
  alertLevel: z.enum(['all', 'info', 'warning', 'critical']),
  alertChats: z.enum(['all', 'current']),
});

export const fromDashboardSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.enum(['ready', 'undo', 'exportCsv', 'restoreInsights', 'closeFolder', 'openProtectedTerminal']),
  }),
  z.object({ kind: z.literal('filter'), change: filterSchema.partial() }),
  z.object({ kind: z.literal('declareTier'), tier: z.enum(['free', 'paid']) }),
  z.object({ kind: z.enum(['openPart', 'ignorePart']), path: z.string() }),
  z.object({ kind: z.literal('leavePartOut'), path: z.string(), isLeftOut: z.boolean() }),
  z.object({ kind: z.literal('act'), action: actionSchema }),
  z.object({ kind: z.literal('mark'), id: z.string(), mark: markSchema }),
  /** Without `chat`, the current one. Without `item`, its message box. */
  z.object({ kind: z.literal('goTo'), chat: z.string().optional(), item: z.string().optional() }),
  z.object({
    kind: z.enum(['followInsight', 'dismissInsight', 'continueSession', 'showFolder']),
    id: z.string(),
  }),
]);

export type FromDashboard = z.infer<typeof fromDashboardSchema>;
export type FilterChoice = z.infer<typeof filterSchema>;
