import type { FromDashboard, ToDashboard } from '../../src/protocol/dashboard';
import { openChannel } from '../shared/channel';

export const { post, listen } = openChannel<FromDashboard, ToDashboard>();

export function openSetting(setting: string): void {
  post({ kind: 'act', action: { kind: 'openSetting', setting } });
}
