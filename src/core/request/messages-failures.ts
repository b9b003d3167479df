import * as l10n from '@vscode/l10n';
import type { Action, Failure, Quota } from '../types';
import { nextQuotaReset } from '../usage/quota-day';
import { formatCount } from '../util';
import { accessLink, billingLink, link, quotaTip, type Audience } from './messages-tips';

export interface Advice {
  /** Left unset, the model's name and the short reason say it. */
  text?: string;
  sentences: (string | undefined)[];
  actions: Action[];
}

const RETRY: Action = { kind: 'retry' };
const SELECT_MODEL: Action = { kind: 'selectModel' };
const SIGN_IN: Action = { kind: 'signIn' };
const SET_KEY: Action = { kind: 'setApiKey' };
const SHOW_LOG: Action = { kind: 'showLog' };

export function adviceFor(failure: Failure, now: number, audience: Audience): Advice {
  switch (failure.kind) {
    case 'overflow':
      return {
        sentences: [l10n.t('Compress the context, attach less, or start a new chat.')],
        actions: [{ kind: 'compress' }, RETRY, { kind: 'newChat' }],
      };
    case 'rateLimit':
    case 'dailyQuota':
    case 'noQuota': {
      const tip = quotaTip({ ...audience, tier: failure.tier ?? audience.tier });
      return {
        sentences: [quotaSize(failure.quota), quotaOutlook(failure, now), tip.text],
        actions: [SELECT_MODEL, tip.action, RETRY],
      };
    }
    case 'modelNotFound':
      return {
        sentences: [
          l10n.t('It may be misspelt, retired, or not offered to this account. Choose another model.'),
        ],
        actions: [SELECT_MODEL, RETRY],
      };
    case 'overloaded':
    case 'server':
      return {
        sentences: [l10n.t('Try again shortly, or choose another model.')],
        actions: [RETRY, SELECT_MODEL],
      };
    case 'network':
      return {
        sentences: [
          failure.url && l10n.t('There was no answer from {0}.', new URL(failure.url).origin),
          l10n.t('Check your connection, your proxy and any custom endpoint.'),
        ],
        actions: [RETRY, SHOW_LOG],
      };
    case 'endpoint':
      return endpointAdvice(failure);
    case 'stream':
      return { sentences: [], actions: [RETRY, SHOW_LOG] };
    case 'outputLimit':
      return {
        sentences: [
          failure.limit
            ? l10n.t('It writes at most {0} tokens at a time.', formatCount(failure.limit))
            : undefined,
        ],
        actions: [RETRY, SELECT_MODEL],
      };
    case 'badConfig':
      return {
        sentences: [l10n.t('Choose another thinking level or another model.')],
        actions: [{ kind: 'openSetting', setting: 'thinkingLevel' }, SELECT_MODEL, RETRY],
      };
    case 'blocked':
      return failure.what === 'prompt'
        ? {
            sentences: [
              l10n.t('Reword the message, or leave out the attachment or earlier message that set it off.'),
            ],
            actions: [{ kind: 'newChat' }],
          }
        : { sentences: [l10n.t('Asking in other words may help.')], actions: [RETRY] };
    case 'badHistory':
      return {
        sentences: [l10n.t('Compress the context, or start a new chat. This one stays saved.')],
        actions: [{ kind: 'compress' }, { kind: 'newChat' }, RETRY],
      };
    case 'badMedia':
      return { sentences: [l10n.t('Remove it, or save it again as PNG, JPEG or PDF.')], actions: [RETRY] };
    case 'payloadTooLarge':
      return {
        sentences: [l10n.t('Leave out some images, PDFs or other large attachments.')],
        actions: [RETRY],
      };
    case 'other':
      return { sentences: [], actions: [RETRY, SHOW_LOG] };
    default:
      return accountAdvice(failure.kind, audience);
  }
}

function endpointAdvice({ cause, url }: Extract<Failure, { kind: 'endpoint' }>): Advice {
  const address = url && l10n.t('The request went to {0}.', url);
  switch (cause) {
    case 'address':
      return {
        text: l10n.t('The Gemini API was not found at this URL.'),
        sentences: [
          address,
          l10n.t(
            'Check your connection, and the base URL in leeway.baseUrl, GOOGLE_GEMINI_BASE_URL or GOOGLE_VERTEX_BASE_URL. It may end in the API version, such as /v1beta.',
          ),
        ],
        actions: [{ kind: 'openSetting', setting: 'baseUrl' }, RETRY],
      };
    case 'certificate':
      return {
        text: l10n.t("The server's certificate is not trusted, so nothing was sent."),
        sentences: [
          address,
          l10n.t(
            "If your company inspects HTTPS, set NODE_EXTRA_CA_CERTS to the PEM file of its root certificate, and start again. Otherwise check the URL and this computer's clock.",
          ),
        ],
        actions: [RETRY],
      };
    case 'proxy':
      return {
        text: l10n.t('The proxy did not let the request through.'),
        sentences: [
          address,
          l10n.t(
            "Check the address, user and password in HTTPS_PROXY or VS Code's http.proxy, or add the host to NO_PROXY.",
          ),
        ],
        actions: [RETRY],
      };
  }
}

/** These stop every model alike, so their messages name none. */
function accountAdvice(
  kind: 'signedOut' | 'auth' | 'permission' | 'billing' | 'region',
  audience: Audience,
): Advice {
  const usesKey = audience.auth !== 'google' && audience.auth !== 'vertex';
  switch (kind) {
    case 'signedOut':
      return {
        text: l10n.t('Leeway has no API key or sign-in, so nothing was sent.'),
        sentences: [l10n.t('Set a Gemini API key, or sign in with a Google account or Vertex AI.')],
        actions: [SET_KEY, SIGN_IN, RETRY],
      };
    case 'auth':
      return usesKey
        ? {
            text: l10n.t('The API key was not accepted.'),
            sentences: [l10n.t('Set a valid key, then retry.')],
            actions: [audience.auth === 'vertexExpress' ? SIGN_IN : SET_KEY, accessLink(audience), RETRY],
          }
        : {
            text: l10n.t('Your Google sign-in is missing or has expired.'),
            sentences: [l10n.t('Sign in again with "gcloud auth application-default login", then retry.')],
            actions: [SIGN_IN, RETRY],
          };
    case 'permission':
      return {
        text: l10n.t('This account does not have permission for the request.'),
        sentences: [
          usesKey
            ? l10n.t(
                "Check that the API is enabled for the key's project, and that the key's restrictions allow it.",
              )
            : l10n.t(
                'Check that the API is enabled for the project, and that your roles and scopes allow its use.',
              ),
        ],
        actions: [accessLink(audience), SIGN_IN, RETRY],
      };
    case 'billing':
      return {
        text: l10n.t("The project's billing does not allow this request."),
        sentences: [
          l10n.t('Check its billing account, credit and spending cap. Another model will not help.'),
        ],
        actions: [billingLink(audience), RETRY],
      };
    case 'region':
      return {
        text: l10n.t('Gemini is not available in this region.'),
        sentences: [l10n.t('A VPN or proxy can change where requests seem to come from.')],
        actions: [
          link(l10n.t('Available Regions'), 'https://ai.google.dev/gemini-api/docs/available-regions'),
          SIGN_IN,
          RETRY,
        ],
      };
  }
}

function quotaSize(quota: Quota | undefined): string | undefined {
  if (!quota?.limit) return undefined;
  const limit = formatCount(quota.limit);
  if (quota.metric === 'tokens')
    return quota.per === 'day'
      ? l10n.t('The quota is {0} tokens a day.', limit)
      : l10n.t('The quota is {0} tokens a minute.', limit);
  return quota.per === 'day'
    ? l10n.t('The quota is {0} requests a day.', limit)
    : l10n.t('The quota is {0} requests a minute.', limit);
}

function quotaOutlook(failure: Extract<Failure, { quota?: Quota }>, now: number): string | undefined {
  if (failure.kind === 'noQuota') return l10n.t('Waiting will not help, but another model may answer.');
  if (failure.kind === 'rateLimit') return undefined;
  // Daily quotas come with a hint of some seconds, which means nothing. Only a long one tells the reset.
  const { quota, retryAfterMs = 0 } = failure;
  return quota?.per !== 'day' && retryAfterMs > 60_000
    ? l10n.t('It resets on {0}.', localTime(now + retryAfterMs))
    : l10n.t('It resets at midnight Pacific time, which here is {0}.', localTime(nextQuotaReset(now)));
}

/** A notice is read again days later, when "in three hours" would be wrong. */
function localTime(time: number): string {
  return new Date(time).toLocaleString(undefined, {
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
  });
}
