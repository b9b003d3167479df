import type { Scan, Skipped } from '../types';

export interface PackQuery {
  /** It chooses the Focus, and ends the text. It may be empty. */
  question: string;
  /** The text never has more tokens. */
  budget: number;
  /** The most that a Focus may take. */
  focusTokens: number;
}

/** Attachments as one text, for any chat. */
export interface Pack {
  text: string;
  /** The exact count of `text`. */
  tokens: number;
  /** `unmatched` is a Focus for a question whose words occur in no file. */
  mode: 'whole' | 'focus' | 'unmatched';
  /** How many files it quotes, whole or in part, and how many there are. */
  files: { quoted: number; total: number };
  /** What was attached by name but cannot go as masked text. */
  leftOut: Skipped[];
  /** How many files and folders inside the attachments were skipped. */
  skippedCount: number;
  masked: Scan['masked'];
  isQuestionMasked: boolean;
}
