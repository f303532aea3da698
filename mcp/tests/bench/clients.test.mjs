import { test } from 'node:test';
import { expectEveryCase } from '../support/bench.mjs';

test('every case of bench/clients.mjs passes', (t) => expectEveryCase(t, 'clients.mjs'));
