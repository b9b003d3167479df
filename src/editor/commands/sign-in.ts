import * as vscode from 'vscode';
import { LeewayError, type AuthKind } from '../../core/common';
import type { Accounts, KeyKind } from '../common/accounts';
import type { LazyServices } from '../lazy-services';
import { withoutLinks } from '../common/plain-text';
import { LOCATION, PROJECT_ID } from '../common/setting-rules';
import { readConnectionSettings } from '../common/settings';

type Services = Pick<LazyServices, 'accounts' | 'core'>;

const ADC_LOGIN = 'gcloud auth application-default login';

/** Asks for the kind of key in use, which is the one that a rejected request is about. False if it is cancelled. */
export async function setApiKey(services: Services): Promise<boolean> {
  const auth = (await services.accounts.connect())?.credentials.auth ?? readConnectionSettings()?.auth;
  return askForKey(services, auth === 'vertexExpress' ? auth : 'apiKey');
}

/** False if it is cancelled. */
export async function signIn(services: Services): Promise<boolean> {
  const { accounts } = services;
  const inUse = (await accounts.connect())?.credentials.auth;
  const ways: [auth: AuthKind, label: string, detail: string][] = [
    [
      'apiKey',
      vscode.l10n.t('Gemini API Key'),
      vscode.l10n.t('From Google AI Studio, which has a free tier'),
    ],
    ['google', vscode.l10n.t('Google Account'), vscode.l10n.t('The Gemini API, after "{0}"', ADC_LOGIN)],
    ['vertex', vscode.l10n.t('Vertex AI'), vscode.l10n.t('A Google Cloud project, after "{0}"', ADC_LOGIN)],
    [
      'vertexExpress',
      vscode.l10n.t('Vertex AI Express Key'),
      vscode.l10n.t('A key, with no project to set up'),
    ],
  ];
  const choice = await vscode.window.showQuickPick(
    ways.map(([auth, label, detail]) => ({
      auth,
      label,
      detail,
      description: auth === inUse ? vscode.l10n.t('in use') : undefined,
    })),
    { title: vscode.l10n.t('Sign In'), placeHolder: vscode.l10n.t('Choose how to connect to Gemini') },
  );
  if (!choice) return false;
  const { auth, label } = choice;
  return auth === 'apiKey' || auth === 'vertexExpress'
    ? askForKey(services, auth)
    : askForProject(accounts, auth, label);
}

export async function signOut(accounts: Accounts): Promise<void> {
  await accounts.signOut();
  void vscode.window.showInformationMessage(
    (await accounts.connect())
      ? vscode.l10n.t(
          'Leeway has deleted its keys, but is still signed in through an environment variable such as GEMINI_API_KEY.',
        )
      : vscode.l10n.t('Leeway is signed out, and has deleted its keys.'),
  );
}

async function askForKey({ accounts, core }: Services, kind: KeyKind): Promise<boolean> {
  const key = await vscode.window.showInputBox({
    title: kind === 'apiKey' ? vscode.l10n.t('Gemini API Key') : vscode.l10n.t('Vertex AI Express Key'),
    prompt:
      kind === 'apiKey'
        ? vscode.l10n.t(
            'Get one from [Google AI Studio]({0}). It is kept in secret storage.',
            'https://aistudio.google.com/apikey',
          )
        : vscode.l10n.t('It is kept in secret storage.'),
    placeHolder: vscode.l10n.t('Paste your key'),
    password: true,
    // People leave the window to fetch the key.
    ignoreFocusOut: true,
    // The key travels in a header, which takes only visible ASCII.
    validateInput: (value) =>
      /^[!-~]+$/.test(value.trim())
        ? undefined
        : vscode.l10n.t('A key is one run of letters, digits and symbols, with no spaces.'),
  });
  if (!key) return false;
  await accounts.useKey(kind, key.trim());
  // Listing models is the Gemini API's free way to try a key. An express key waits for its first question.
  const refusal = kind === 'apiKey' ? await (await core.get()).refusal() : undefined;
  if (refusal === undefined) await confirm(accounts, vscode.l10n.t('Leeway has saved the key.'));
  else {
    const message = vscode.l10n.t('Leeway has saved the key, but Gemini refuses it: {0}', refusal);
    void vscode.window
      .showWarningMessage(withoutLinks(message), vscode.l10n.t('Set API Key'))
      .then((again) => again && vscode.commands.executeCommand('leeway.setApiKey'));
  }
  return true;
}

async function askForProject(accounts: Accounts, auth: 'google' | 'vertex', title: string): Promise<boolean> {
  const chosen = readConnectionSettings();
  const optional = auth === 'google';
  const project = await vscode.window.showInputBox({
    title,
    prompt: optional
      ? vscode.l10n.t(
          "The Google Cloud project whose quota is used. Leave it empty for your credentials' own.",
        )
      : vscode.l10n.t('The Google Cloud project'),
    value: chosen?.project ?? process.env.GOOGLE_CLOUD_PROJECT,
    ignoreFocusOut: true,
    validateInput: (value) =>
      PROJECT_ID.test(value.trim()) || (optional && !value.trim())
        ? undefined
        : vscode.l10n.t('A project id looks like {0}.', 'my-project-123'),
  });
  if (project === undefined) return false;
  let location: string | undefined;
  if (auth === 'vertex') {
    location = await vscode.window.showInputBox({
      title,
      prompt: vscode.l10n.t('The location that serves your requests'),
      value: chosen?.location ?? process.env.GOOGLE_CLOUD_LOCATION ?? 'global',
      ignoreFocusOut: true,
      validateInput: (value) =>
        LOCATION.test(value.trim())
          ? undefined
          : vscode.l10n.t('A location looks like global or us-central1.'),
    });
    if (location === undefined) return false;
  }
  await accounts.useGoogleCredentials(auth, project.trim(), location?.trim());
  await confirm(
    accounts,
    vscode.l10n.t(
      'Leeway will use your Application Default Credentials. If you have none, run "{0}".',
      ADC_LOGIN,
    ),
  );
  return true;
}

/** Names any endpoint other than Google's, since the credentials will go there. */
async function confirm(accounts: Accounts, message: string): Promise<void> {
  const connection = await accounts.connect();
  if (!connection) {
    const problem = vscode.l10n.t(
      'It cannot connect until the settings under Leeway > Connection are valid.',
    );
    throw new LeewayError(`${message} ${problem}`);
  }
  const host = connection.baseUrl && URL.parse(connection.baseUrl)?.host;
  const endpoint = host ? ` ${vscode.l10n.t('Requests go to {0}.', host)}` : '';
  void vscode.window.showInformationMessage(withoutLinks(message + endpoint));
}
