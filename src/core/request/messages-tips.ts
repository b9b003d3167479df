import * as l10n from '@vscode/l10n';
import type { AuthKind } from '../ports';
import type { Action, Budget, Tier } from '../types';

export interface Audience {
  auth?: AuthKind;
  tier?: Tier;
  project?: string;
}

export interface Tip {
  text: string;
  action: Action;
}

const AI_STUDIO = 'https://aistudio.google.com/apikey';

export function link(label: string, url: string): Action {
  return { kind: 'openLink', label, url };
}

/** More quota does not widen a window, so only a quota gets a tip about billing. */
export function limitTip(bound: Budget['bound'], audience: Audience, isFocused = false): Tip {
  if (bound === 'quota') return quotaTip(audience);
  if (bound === 'cap')
    return {
      text: l10n.t('To send more at once, raise or clear the setting leeway.maxContextTokens.'),
      action: { kind: 'openSetting', setting: 'maxContextTokens' },
    };
  return {
    text: isFocused
      ? l10n.t('This is Focus. For a question about every line, choose Read everything.')
      : l10n.t('For a large attachment use Focus or Read everything, and for a long chat Compress Context.'),
    action: { kind: 'compress' },
  };
}

export function quotaTip(audience: Audience): Tip {
  const { auth, tier } = audience;
  if (auth === 'vertex')
    return {
      text: l10n.t('For more, ask for a higher Vertex AI quota for your project.'),
      action: consoleLink(l10n.t('Open Quotas'), 'iam-admin/quotas', audience),
    };
  if (auth === 'vertexExpress')
    return {
      text: l10n.t('For more, upgrade from express mode and ask for a higher Vertex AI quota.'),
      action: consoleLink(l10n.t('Open Quotas'), 'iam-admin/quotas', audience),
    };
  if (auth === 'google' && tier === 'free')
    return {
      text: l10n.t('For a higher quota, enable billing for your Google Cloud project.'),
      action: billingLink(audience),
    };
  if (auth === 'google' && tier === 'paid')
    return {
      text: l10n.t('For more, ask to raise the Gemini API quota of your Google Cloud project.'),
      action: consoleLink(
        l10n.t('Open Quotas'),
        'apis/api/generativelanguage.googleapis.com/quotas',
        audience,
      ),
    };
  if (auth === 'apiKey') return { text: keyQuotaAdvice(tier), action: billingLink(audience) };
  return {
    text: l10n.t(
      "Quotas depend on your project's tier. Google's page on rate limits tells how to raise them.",
    ),
    action: link(l10n.t('About Rate Limits'), 'https://ai.google.dev/gemini-api/docs/rate-limits'),
  };
}

export function billingLink(audience: Audience): Action {
  return managedInStudio(audience)
    ? link(l10n.t('Open AI Studio'), AI_STUDIO)
    : consoleLink(l10n.t('Open Billing'), 'billing/linkedaccount', audience);
}

export function accessLink(audience: Audience): Action {
  if (managedInStudio(audience)) return billingLink(audience);
  const service = audience.auth === 'google' ? 'generativelanguage' : 'aiplatform';
  return consoleLink(l10n.t('Open Cloud Console'), `apis/library/${service}.googleapis.com`, audience);
}

function managedInStudio({ auth = 'apiKey' }: Audience): boolean {
  return auth === 'apiKey';
}

function keyQuotaAdvice(tier: Tier | undefined): string {
  if (tier === 'free')
    return l10n.t("For a higher quota, enable billing for this key's project in AI Studio.");
  if (tier === 'paid') return l10n.t("For more, raise the quota of this key's project in AI Studio.");
  return l10n.t("For a higher quota, check the billing and tier of this key's project in AI Studio.");
}

function consoleLink(label: string, page: string, { project }: Audience): Action {
  const query = project ? `?project=${encodeURIComponent(project)}` : '';
  return link(label, `https://console.cloud.google.com/${page}${query}`);
}
