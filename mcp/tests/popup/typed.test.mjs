// Sites and proxies come out alike however they are typed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bundle } from '../support/index.mjs';

// Older versions of Node lack it.
URL.parse ??= (text) => (URL.canParse(text) ? new URL(text) : null);
const source = `import { parseSite } from '../../../extension/src/consent/sites.ts';
  import { parseProxy } from '../../../extension/src/proxy/settings.ts';
  Object.assign(parsers, { parseSite, parseProxy });`;
const parsers = {};
new Function('parsers', await bundle(source))(parsers);
const { parseSite, parseProxy } = parsers;

let seed = 7;
function oneOf(...choices) {
  seed = (seed * 48_271) % 2_147_483_647;
  return choices[seed % choices.length];
}
const dressed = (text) => oneOf('', ' ', '\t') + text + oneOf('', ' ', '\n');
const inAnyCase = (text) => [...text].map((letter) => oneOf(letter, letter.toUpperCase())).join('');

test('a site', () => {
  for (let round = 0; round < 500; round++) {
    const site = oneOf('shop.test', 'a-b.shop.test', '*.shop.test', '10.0.0.7', '[fe80::1]', 'intranet');
    const rest = oneOf('', ':8443') + oneOf('', '/', '/a?next=https://other.test/#b');
    const typed = dressed(oneOf('', 'https://', 'HTTP://') + inAnyCase(site) + rest);
    assert.equal(parseSite(typed), site, typed);
  }
  for (const typed of [
    '',
    '*.',
    'ex*.test',
    '*shop.test',
    'a.test,b.test',
    'a b',
    'file:///etc',
    '*.10.0.0.1',
    '.test',
  ])
    assert.throws(() => parseSite(typed), /not a site/, typed);
});

test('a proxy', () => {
  for (let round = 0; round < 500; round++) {
    const proxy = {
      scheme: oneOf('http', 'https'),
      host: oneOf('proxy.test', '10.0.0.7', '[fe80::1]'),
      port: oneOf(80, 443, 3128),
      username: oneOf('ann', 'ann@corp.test', 'CORP\\ann'),
      password: oneOf('x', 'p@ss:w/rd', '100%', 'ä #?'),
    };
    const { scheme, host, port, username, password } = proxy;
    const login = oneOf('', `${encodeURIComponent(username)}:${encodeURIComponent(password)}@`);
    const address = dressed(`${inAnyCase(scheme)}://${login}${inAnyCase(host)}:${port}${oneOf('', '/')}`);
    const fields = login ? { username: '', password: '' } : { username, password };
    assert.deepEqual(parseProxy({ address, ...fields }, null), proxy, address);
  }
});

test('a saved password never goes to another proxy', () => {
  const saved = parseProxy({ address: 'ann:secret@proxy.test:3128', username: '', password: '' }, null);
  const passwordFor = (address) => parseProxy({ address, username: 'ann', password: '' }, saved).password;
  assert.deepEqual(['proxy.test:3128', 'other.test:3128'].map(passwordFor), ['secret', '']);
});
