import { test } from 'node:test';
import { expectEveryCase } from '../support/bench.mjs';

test('every case of bench/traps.mjs passes', (t) => expectEveryCase(t, 'traps.mjs'));
