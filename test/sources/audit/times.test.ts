import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseWhen } from '../../../src/engine/when.ts';
import { parseLeadingStamp } from '../../../src/sources/audit/times.ts';
import { UserError } from '../../../src/util/errors.ts';
import { seeded, textOf } from '../../support/fuzz.mjs';

const PIECES = [...'0129:-/.,+TZ ', '2026', '03', '31', '99', '10:11', '2026-03-04', 'Mar', 'Wed', 'UTC', 'pm'];
const isTime = (time) => !Number.isNaN(new Date(time).getTime());

test('any moment reads back from each usual spelling, in any zone', () => {
  const seconds = fc.integer({ min: 1e9, max: 3e9 - 1 });
  const property = fc.property(seconds, fc.integer({ min: -48, max: 56 }), (second, quarters) => {
    const time = second * 1000;
    const there = new Date(time + quarters * 15 * 60_000);
    const clock = new Date(Math.abs(quarters) * 15 * 60_000).toISOString().slice(11, 16);
    const offset = `${quarters < 0 ? '-' : '+'}${clock}`;
    const [weekday, day, month, year, hours] = there.toUTCString().replace(',', '').split(' ');
    for (const stamp of [
      `${second}`,
      `${time}`,
      new Date(time).toISOString(),
      new Date(time).toISOString().replace(/[-:]|\.\d+/g, ''),
      new Date(time).toUTCString(),
      there.toISOString().replace('Z', offset),
      `${weekday} ${month} ${day} ${hours} ${offset.replace(':', '')} ${year}`,
    ]) {
      expect(parseLeadingStamp(`${stamp} Edit`), stamp).toEqual({ time, length: stamp.length });
    }
  });
  fc.assert(property, seeded(300));
});

test('a day that the calendar lacks gives no time, and no other day', () => {
  const property = fc.property(fc.constantFrom('0026', '2026', '2028'), fc.nat(14), fc.nat(33), (year, month, day) => {
    const date = [year, month, day].map((part) => `${part}`.padStart(2, '0')).join('-');
    const { time } = parseLeadingStamp(`${date}T10:11:12Z`);
    expect([null, date]).toContain(time && new Date(time).toISOString().slice(0, 10));
  });
  fc.assert(property, seeded(500));
});

test('any text starts with a real time, a vague one or none', () => {
  const property = fc.property(textOf(PIECES, 12), (text) => {
    const { time = null, length = 0 } = parseLeadingStamp(text) ?? {};
    expect([isTime(time), length <= text.length]).toEqual([true, true]);
  });
  fc.assert(property, seeded(3000));
});

test('any text given to --since is a time, or is refused', () => {
  const property = fc.property(textOf([...PIECES, ' ago', ' years', 'h', 'last ', 'an ', 'today'], 5), (text) => {
    let time;
    try {
      time = parseWhen(text, 'start');
    } catch (error) {
      expect(error).toBeInstanceOf(UserError);
      return;
    }
    expect(Number.isFinite(time)).toBe(true);
  });
  fc.assert(property, seeded(3000));
});
