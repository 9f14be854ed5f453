import { expect, test } from 'vitest';
import { newEvent, subagentStartId } from '../../src/model/event.ts';
import { earliestChangeSince, markEvidence } from '../../src/store/revisions.ts';
import { saveEvents } from '../../src/store/save.ts';
import { storeOf } from '../support/store.mjs';
import { World } from '../support/world.mjs';

test("a subagent's first call changes the evidence from the subagent's start, and a later call only from its own time", () => {
  const store = storeOf(new World());
  const changeAfter = (id, kind, time) => {
    const mark = markEvidence(store);
    saveEvents(store, [newEvent({ id, kind, time, source: 'hook', subagent: { id: 'helper', type: null } })], null);
    return earliestChangeSince(store, mark);
  };
  expect(changeAfter(subagentStartId('helper'), 'subagent', 1000)).toBe(1000);
  expect(changeAfter('first', 'read', 5000)).toBe(1000);
  expect(changeAfter('second', 'read', 6000)).toBe(6000);
  expect(earliestChangeSince(store, markEvidence(store))).toBe(Number.POSITIVE_INFINITY);
});
