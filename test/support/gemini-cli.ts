import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const SETTINGS = {
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  security: { folderTrust: { enabled: false }, auth: { selectedType: 'gemini-api-key' } },
};

/** Makes a home in which Gemini CLI speaks only to its base URL, and gives the variables that select it. */
export async function setUpGeminiCli(home: string): Promise<Record<string, string>> {
  await mkdir(join(home, '.gemini'), { recursive: true });
  await writeFile(join(home, '.gemini', 'settings.json'), JSON.stringify(SETTINGS));
  return { HOME: home, GEMINI_CLI_HOME: home };
}
