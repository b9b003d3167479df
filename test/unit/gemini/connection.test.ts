import assert from 'node:assert/strict';
import { accountOf, connectionFromEnvironment } from '../../../src/gemini/connection';

const everything = {
  GEMINI_API_KEY: 'gemini-key',
  GOOGLE_GENAI_USE_VERTEXAI: 'True',
  GOOGLE_CLOUD_PROJECT: 'project',
  GOOGLE_CLOUD_LOCATION: 'eu',
  GOOGLE_GEMINI_BASE_URL: 'http://gemini.invalid',
  GOOGLE_VERTEX_BASE_URL: 'http://vertex.invalid',
};
const credentialsOf = (env, chosen?) => connectionFromEnvironment(env, chosen)?.credentials;

describe('a connection from the environment', () => {
  it('is signed out with no key, and never falls back to a Google account', () => {
    assert.equal(connectionFromEnvironment({ GEMINI_API_KEY: ' ', GOOGLE_CLOUD_PROJECT: 'p' }), undefined);
    assert.equal(connectionFromEnvironment({ GEMINI_API_KEY: 'k' }, { auth: 'vertex' }), undefined);
  });

  it("follows the SDK's order among its variables", () => {
    assert.deepEqual(credentialsOf({ GEMINI_API_KEY: 'a', GOOGLE_API_KEY: ' b\n' }), {
      auth: 'apiKey',
      key: 'b',
    });
    assert.deepEqual(connectionFromEnvironment(everything), {
      credentials: { auth: 'vertex', project: 'project', location: 'eu' },
      baseUrl: 'http://vertex.invalid',
    });
    assert.equal(credentialsOf({ ...everything, GOOGLE_CLOUD_PROJECT: '' }).auth, 'vertexExpress');
    assert.equal(credentialsOf({ ...everything, GOOGLE_GENAI_USE_ENTERPRISE: 'false' }).auth, 'apiKey');
  });

  it('lets whatever was chosen win', () => {
    assert.deepEqual(connectionFromEnvironment(everything, { key: 'mine', baseUrl: 'http://mine.invalid' }), {
      credentials: { auth: 'apiKey', key: 'mine' },
      baseUrl: 'http://mine.invalid',
    });
    assert.deepEqual(credentialsOf(everything, { auth: 'google' }), { auth: 'google', project: 'project' });
    assert.equal(credentialsOf({}, { auth: 'vertex', project: 'p', location: '' }).location, 'global');
  });
});

describe('an account', () => {
  it('differs by key, sign-in and endpoint, and reveals none', () => {
    const accounts = [
      { credentials: { auth: 'apiKey', key: 'secret-one' } },
      { credentials: { auth: 'apiKey', key: 'secret-two' } },
      { credentials: { auth: 'vertexExpress', key: 'secret-one' } },
      { credentials: { auth: 'apiKey', key: 'secret-one' }, baseUrl: 'http://secret.invalid' },
      { credentials: { auth: 'vertex', project: 'p', location: 'us' } },
      { credentials: { auth: 'vertex', project: 'p', location: 'eu' } },
    ].map(accountOf);
    assert.equal(new Set(accounts.map(({ id }) => id)).size, accounts.length);
    assert.doesNotMatch(JSON.stringify(accounts), /secret/);
    assert.equal(accounts.at(-1).project, 'p');
  });
});
