import assert from 'node:assert/strict';
import { findSummaryProblem } from '../../../src/core/jobs/summary-check';
import { translate } from '../../../src/core/util';

const faultOf = (text) => findSummaryProblem({ text, tokens: 30, truncated: false }, 1000, 100);

describe('the check on a summary', () => {
  for (const text of [
    "I'm sorry, but I can't help with that request.",
    'I am unable to summarize this conversation.',
    'That is not something I can assist with today.',
    'This content cannot be summarized due to safety guidelines.',
    'As an AI, summarising this would be inappropriate.',
    '抱歉，我无法总结这段对话的内容，请换一个问题再试一次吧。',
    'No.',
  ]) {
    it(`refuses "${text}"`, () => assert.match(translate(faultOf(text)), /declined/));
  }

  for (const text of [
    '## Goal\nFix the error "Sorry, I cannot open the file".\n## Decisions\nUse streams.',
    'The user is migrating a billing service to Postgres and has chosen pgloader.',
  ]) {
    it(`accepts "${text.slice(0, 30)}"`, () => assert.equal(faultOf(text), undefined));
  }
});
