import { reportOnConnection } from '../runtime/connection-report';
import { DEFAULT_SETTINGS } from '../core/common';
import { connectionFromEnvironment } from '../gemini/connection';
import { proxyFor } from '../gemini/network';
import { withoutOuterProxy } from '../proxy/environment';
import { EXIT } from './exit-codes';
import { describeNotice } from './notices';
import { openLeeway, spendingSettings } from './open';
import { print } from './terminal';

export interface DoctorOptions {
  model: string;
}

export async function doctor(options: DoctorOptions): Promise<number> {
  const settings = { ...DEFAULT_SETTINGS, model: options.model, ...(await spendingSettings({})) };
  const { report, failed } = await reportOnConnection(
    openLeeway(settings, { savesChats: false }),
    {
      connection: connectionFromEnvironment(withoutOuterProxy(process.env)),
      proxyFor: (endpoint) => proxyFor(endpoint, process.env),
      // The hint for Retry is about chats.
      describe: ({ actions, ...notice }) =>
        describeNotice(
          { ...notice, level: 'info', actions: actions?.filter(({ kind }) => kind !== 'retry') },
          false,
        ),
    },
    new AbortController().signal,
  );
  print(report);
  return failed ? EXIT.failed : EXIT.finished;
}
