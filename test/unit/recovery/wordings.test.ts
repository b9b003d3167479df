import assert from 'node:assert/strict';
import { classifyError } from '../../../src/core/request/classify';
import { LOOK_ALIKES, OVERFLOWS } from './wordings';

/** As an object, as the body of a response, and as a proxy wraps that body. */
function formsOf(error: unknown, code?: number): unknown[] {
  const body = JSON.stringify(typeof error === 'string' ? { error: { code, message: error } } : error);
  return [error, body, JSON.stringify({ error: { message: body } })];
}

describe('classifying other wordings', () => {
  for (const [status, error, tokens, limit] of OVERFLOWS) {
    it(`finds the overflow in ${JSON.stringify(error)}`, () => {
      for (const form of formsOf(error, status)) {
        const failure = classifyError(form, status);
        assert.deepEqual([failure.kind, failure.tokens, failure.limit], ['overflow', tokens, limit]);
      }
    });
  }

  for (const [status, error, kind] of LOOK_ALIKES) {
    it(`reads ${JSON.stringify(error)} as ${kind}`, () => {
      for (const form of formsOf(error, status)) assert.equal(classifyError(form, status).kind, kind);
    });
  }
});
