import { InvalidArgumentError, Option } from 'commander';
import { DEFAULT_SETTINGS, type Tier } from '../core/common';

export interface SpendingOptions {
  tier?: Tier;
  confirmAbove?: number;
  dailyCap?: number;
}

export function tierOption(): Option {
  return new Option(
    '--tier <tier>',
    'whether your key is charged, for this command; "free" also zeroes the costs assumed so far',
  ).choices(['free', 'paid']);
}

export function confirmAboveOption(): Option {
  return new Option('--confirm-above <usd>', 'ask before one send can cost more')
    .argParser(dollars)
    .default(DEFAULT_SETTINGS.confirmAboveUsd);
}

export function dailyCapOption(): Option {
  const description = `the most to spend in a day, in the editor and here together (default: the editor's setting, or ${DEFAULT_SETTINGS.dailyCapUsd})`;
  return new Option('--daily-cap <usd>', description).argParser(dollars);
}

/** A comma is refused, since "1,500" is one and a half dollars in much of the world. */
function dollars(value: string): number {
  if (!/^(\d{1,9}(\.\d+)?|\.\d+)$/.test(value))
    throw new InvalidArgumentError('Give a number of US dollars, such as 5 or 0.50.');
  return Number(value);
}
