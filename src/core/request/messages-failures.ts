import type { RawAction, Failure, Quota } from '../types';
import { nextQuotaReset } from '../usage/quota-day';
import { formatCount, phrase, type Wording } from '../util';
import { accessLink, billingLink, link, quotaTip, type Audience } from './messages-tips';

export interface Advice {
  /** Left unset, the model's name and the short reason say it. */
  text?: Wording;
  sentences: (Wording | undefined)[];
  actions: RawAction[];
}

const RETRY: RawAction = { kind: 'retry' };
const SELECT_MODEL: RawAction = { kind: 'selectModel' };
const SIGN_IN: RawAction = { kind: 'signIn' };
const SET_KEY: RawAction = { kind: 'setApiKey' };
const SHOW_LOG: RawAction = { kind: 'showLog' };

export function adviceFor(failure: Failure, now: number, audience: Audience): Advice {
  switch (failure.kind) {
    case 'overflow':
      return {
        sentences: [phrase('Compress the context, attach less, or start a new chat.')],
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
          phrase('It may be misspelt, retired, or not offered to this account. Choose another model.'),
        ],
        actions: [SELECT_MODEL, RETRY],
      };
    case 'overloaded':
    case 'server':
      return {
        sentences: [phrase('Try again shortly, or choose another model.')],
        actions: [RETRY, SELECT_MODEL],
      };
    case 'network':
      return {
        sentences: [
          failure.url && phrase('There was no answer from {0}.', new URL(failure.url).origin),
          phrase('Check your connection, your proxy and any custom endpoint.'),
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
            ? phrase('It writes at most {0} tokens at a time.', formatCount(failure.limit))
            : undefined,
        ],
        actions: [RETRY, SELECT_MODEL],
      };
    case 'badConfig':
      return {
        sentences: [phrase('Choose another thinking level or another model.')],
        actions: [{ kind: 'openSetting', setting: 'thinkingLevel' }, SELECT_MODEL, RETRY],
      };
    case 'blocked':
      return failure.what === 'prompt'
        ? {
            sentences: [
              phrase('Reword the message, or leave out the attachment or earlier message that set it off.'),
            ],
            actions: [{ kind: 'newChat' }],
          }
        : { sentences: [phrase('Asking in other words may help.')], actions: [RETRY] };
    case 'badHistory':
      return {
        sentences: [phrase('Compress the context, or start a new chat. This one stays saved.')],
        actions: [{ kind: 'compress' }, { kind: 'newChat' }, RETRY],
      };
    case 'badMedia':
      return { sentences: [phrase('Remove it, or save it again as PNG, JPEG or PDF.')], actions: [RETRY] };
    case 'payloadTooLarge':
      return {
        sentences: [phrase('Leave out some images, PDFs or other large attachments.')],
        actions: [RETRY],
      };
    case 'other':
      return { sentences: [], actions: [RETRY, SHOW_LOG] };
    default:
      return accountAdvice(failure.kind, audience);
  }
}

function endpointAdvice({ cause, url }: Extract<Failure, { kind: 'endpoint' }>): Advice {
  const address = url && phrase('The request went to {0}.', url);
  switch (cause) {
    case 'address':
      return {
        text: phrase('The Gemini API was not found at this URL.'),
        sentences: [
          address,
          phrase(
            'Check your connection, and the base URL in leeway.baseUrl, GOOGLE_GEMINI_BASE_URL or GOOGLE_VERTEX_BASE_URL. It may end in the API version, such as /v1beta.',
          ),
        ],
        actions: [{ kind: 'openSetting', setting: 'baseUrl' }, RETRY],
      };
    case 'certificate':
      return {
        text: phrase("The server's certificate is not trusted, so nothing was sent."),
        sentences: [
          address,
          phrase(
            "If your company inspects HTTPS, set NODE_EXTRA_CA_CERTS to the PEM file of its root certificate, and start again. Otherwise check the URL and this computer's clock.",
          ),
        ],
        actions: [RETRY],
      };
    case 'proxy':
      return {
        text: phrase('The proxy did not let the request through.'),
        sentences: [
          address,
          phrase(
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
        text: phrase('Leeway has no API key or sign-in, so nothing was sent.'),
        sentences: [phrase('Set a Gemini API key, or sign in with a Google account or Vertex AI.')],
        actions: [SET_KEY, SIGN_IN, RETRY],
      };
    case 'auth':
      return usesKey
        ? {
            text: phrase('The API key was not accepted.'),
            sentences: [phrase('Set a valid key, then retry.')],
            actions: [audience.auth === 'vertexExpress' ? SIGN_IN : SET_KEY, accessLink(audience), RETRY],
          }
        : {
            text: phrase('Your Google sign-in is missing or has expired.'),
            sentences: [phrase('Sign in again with "gcloud auth application-default login", then retry.')],
            actions: [SIGN_IN, RETRY],
          };
    case 'permission':
      return {
        text: phrase('This account does not have permission for the request.'),
        sentences: [
          usesKey
            ? phrase(
                "Check that the API is enabled for the key's project, and that the key's restrictions allow it.",
              )
            : phrase(
                'Check that the API is enabled for the project, and that your roles and scopes allow its use.',
              ),
        ],
        actions: [accessLink(audience), SIGN_IN, RETRY],
      };
    case 'billing':
      return {
        text: phrase("The project's billing does not allow this request."),
        sentences: [
          phrase('Check its billing account, credit and spending cap. Another model will not help.'),
        ],
        actions: [billingLink(audience), RETRY],
      };
    case 'region':
      return {
        text: phrase('Gemini is not available in this region.'),
        sentences: [phrase('A VPN or proxy can change where requests seem to come from.')],
        actions: [
          link(phrase('Available Regions'), 'https://ai.google.dev/gemini-api/docs/available-regions'),
          SIGN_IN,
          RETRY,
        ],
      };
  }
}

function quotaSize(quota: Quota | undefined): Wording | undefined {
  if (!quota?.limit) return undefined;
  const limit = formatCount(quota.limit);
  if (quota.metric === 'tokens')
    return quota.per === 'day'
      ? phrase('The quota is {0} tokens a day.', limit)
      : phrase('The quota is {0} tokens a minute.', limit);
  return quota.per === 'day'
    ? phrase('The quota is {0} requests a day.', limit)
    : phrase('The quota is {0} requests a minute.', limit);
}

function quotaOutlook(failure: Extract<Failure, { quota?: Quota }>, now: number): Wording | undefined {
  if (failure.kind === 'noQuota') return phrase('Waiting will not help, but another model may answer.');
  if (failure.kind === 'rateLimit') return undefined;
  // Daily quotas come with a hint of some seconds, which means nothing. Only a long one tells the reset.
  const { quota, retryAfterMs = 0 } = failure;
  return quota?.per !== 'day' && retryAfterMs > 60_000
    ? phrase('It resets on {0}.', localTime(now + retryAfterMs))
    : phrase('It resets at midnight Pacific time, which here is {0}.', localTime(nextQuotaReset(now)));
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
