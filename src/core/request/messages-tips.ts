import type { AuthKind } from '../ports';
import type { RawAction, Budget, Tier } from '../types';
import { phrase, type Wording } from '../util';

export interface Audience {
  auth?: AuthKind;
  tier?: Tier;
  project?: string;
}

export interface Tip {
  text: Wording;
  action: RawAction;
}

const AI_STUDIO = 'https://aistudio.google.com/apikey';

export function link(label: Wording, url: string): RawAction {
  return { kind: 'openLink', label, url };
}

/** More quota does not widen a window, so only a quota gets a tip about billing. */
export function limitTip(bound: Budget['bound'], audience: Audience, isFocused = false): Tip {
  if (bound === 'quota') return quotaTip(audience);
  if (bound === 'cap')
    return {
      text: phrase('To send more at once, raise or clear your context cap.'),
      action: { kind: 'openSetting', setting: 'maxContextTokens' },
    };
  return {
    text: isFocused
      ? phrase('This is Focus. For a question about every line, choose Read everything.')
      : phrase('For a large attachment use Focus or Read everything. A long chat can be compressed.'),
    action: { kind: 'compress' },
  };
}

export function quotaTip(audience: Audience): Tip {
  const { auth, tier } = audience;
  if (auth === 'vertex')
    return {
      text: phrase('For more, ask for a higher Vertex AI quota for your project.'),
      action: consoleLink(phrase('Open Quotas'), 'iam-admin/quotas', audience),
    };
  if (auth === 'vertexExpress')
    return {
      text: phrase('For more, upgrade from express mode and ask for a higher Vertex AI quota.'),
      action: consoleLink(phrase('Open Quotas'), 'iam-admin/quotas', audience),
    };
  if (auth === 'google' && tier === 'free')
    return {
      text: phrase('For a higher quota, enable billing for your Google Cloud project.'),
      action: billingLink(audience),
    };
  if (auth === 'google' && tier === 'paid')
    return {
      text: phrase('For more, ask to raise the Gemini API quota of your Google Cloud project.'),
      action: consoleLink(
        phrase('Open Quotas'),
        'apis/api/generativelanguage.googleapis.com/quotas',
        audience,
      ),
    };
  if (auth === 'apiKey') return { text: keyQuotaAdvice(tier), action: billingLink(audience) };
  return {
    text: phrase(
      "Quotas depend on your project's tier. Google's page on rate limits tells how to raise them.",
    ),
    action: link(phrase('About Rate Limits'), 'https://ai.google.dev/gemini-api/docs/rate-limits'),
  };
}

export function billingLink(audience: Audience): RawAction {
  return managedInStudio(audience)
    ? link(phrase('Open AI Studio'), AI_STUDIO)
    : consoleLink(phrase('Open Billing'), 'billing/linkedaccount', audience);
}

export function accessLink(audience: Audience): RawAction {
  if (managedInStudio(audience)) return billingLink(audience);
  const service = audience.auth === 'google' ? 'generativelanguage' : 'aiplatform';
  return consoleLink(phrase('Open Cloud Console'), `apis/library/${service}.googleapis.com`, audience);
}

function managedInStudio({ auth = 'apiKey' }: Audience): boolean {
  return auth === 'apiKey';
}

function keyQuotaAdvice(tier: Tier | undefined): Wording {
  if (tier === 'free')
    return phrase("For a higher quota, enable billing for this key's project in AI Studio.");
  if (tier === 'paid') return phrase("For more, raise the quota of this key's project in AI Studio.");
  return phrase("For a higher quota, check the billing and tier of this key's project in AI Studio.");
}

function consoleLink(label: Wording, page: string, { project }: Audience): RawAction {
  const query = project ? `?project=${encodeURIComponent(project)}` : '';
  return link(label, `https://console.cloud.google.com/${page}${query}`);
}
