import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startStage } from '../actions/stage.mjs';

const { agent, site, open, ask } = await startStage();
const evaluate = (code, args) => agent.call('evaluate', { code, ...args });

test('expressions, bodies, statements and functions all run, once', async () => {
  await open('<script>let runs = 0; const own = "page"</script>');
  for (const [code, text] of [
    ['own', '"page"'],
    ['{ z: 1, a: null }', '{"z":1,"a":null}'],
    ['await Promise.resolve(++runs);', '1'],
    ['const own = ++runs; return own // done', '2'],
    ['const own = ++runs; await 0; own * 10', '30'],
    ['runs++; Promise.resolve(runs)', '4'],
    ['async () => ++runs', '5'],
    ['void 0', 'undefined'],
    ['null', 'null'],
    ['2 ** 40 + 0.5', '1099511627776.5'],
    ['"half \\ud83d"', '"half �"'],
    ['[new Set([1]), new Map([["a", 2n]]), new Date(0)]', '[[1],[["a","2"]],"1970-01-01T00:00:00.000Z"]'],
    ['const a = { n: {} }; a.twice = a.n; a.self = a; return a', '{"n":{},"twice":{},"self":"[Circular]"}'],
  ]) {
    assert.equal(await evaluate(code), text, code);
  }
  assert.match(await agent.refused('evaluate', { code: 'runs++; JSON.parse("{")' }, 'SCRIPT_ERROR'), /SyntaxError/);
  assert.match(await agent.refused('evaluate', { code: '(runs++, JSON.parse("{"))' }, 'SCRIPT_ERROR'), /SyntaxError/);
  assert.equal(await ask('runs'), 7);
});

test('an exception is an error', async () => {
  await open('');
  assert.match(await agent.refused('evaluate', { code: 'missing.x' }, 'SCRIPT_ERROR'), /missing is not defined/);
  assert.match(await agent.refused('evaluate', { code: 'throw "plain"' }, 'SCRIPT_ERROR'), /plain/);
  assert.match(await agent.refused('evaluate', { code: '1 +* 2' }, 'SCRIPT_ERROR'), /SyntaxError/);
});

test("a node is its HTML, and a target is `element` in its frame's own world", async () => {
  const inner = site.crossSite(site.page('<b id=b>Inner</b><script>b.extra = 7</script>'));
  await open(`<p id=p>Hi <input type=password value=hunter2></p><iframe src="${inner}"></iframe>`);
  assert.equal(await evaluate('p'), '<p id="p">Hi <input type="password" value="••••"></p>');
  assert.equal(await evaluate('[element.extra, location.hostname]', { selector: '#b' }), '[7,"localhost"]');
  assert.equal(await evaluate('(node) => node.textContent', { name: 'Inner' }), '"Inner"');
});

test('it works under a strict policy and with the built-ins replaced', async () => {
  const body = '<script>JSON.stringify = Array.prototype.map = () => { throw 1 }; window.Promise = null</script>';
  await agent.call('goto', {
    url: site.page('/strict', body, {
      'content-security-policy': "script-src 'unsafe-inline'; require-trusted-types-for 'script'",
    }),
  });
  assert.deepEqual(await ask('({ list: [1, await 2] })'), { list: [1, 2] });
});

test('a timeout stops an endless loop, and a long result is cut with a way to the rest', async () => {
  await open('');
  assert.match(await agent.refused('evaluate', { code: 'for (;;);', timeoutMs: 300 }, 'TIMEOUT'), /was stopped/);
  assert.match(await agent.refused('evaluate', { code: 'new Promise(() => {})', timeoutMs: 100 }, 'TIMEOUT'), /100 ms/);
  const cut = await evaluate('"é".repeat(1e5)');
  assert(Buffer.byteLength(cut) < 40_000);
  assert.match(cut, /maxChars 0/);
  assert.equal((await evaluate('"é".repeat(1e5)', { maxChars: 0 })).length, 100_002);
});

test('a URL is awaited as people spell it', async () => {
  await open('');
  await evaluate(`history.pushState(null, '', '/bücher neu/1')`);
  assert.match(await agent.call('wait_for_selector', { url: '*/bücher neu' }), /^Now at/);
});

test('wait_for_selector waits for each state, a text and a URL', async () => {
  await open('<p id=p hidden>Later on</p>');
  const after = (code) => evaluate(`setTimeout(() => { ${code} }, 150)`);
  const wait = (args) => agent.call('wait_for_selector', args);
  await wait({ selector: '#p', state: 'attached' });
  assert.match(
    await agent.refused('wait_for_selector', { selector: '#p', timeoutMs: 100 }, 'TIMEOUT'),
    /there but hidden/,
  );
  await after('p.hidden = false');
  await wait({ text: 'later ON' });
  assert.equal(await ask('p.hidden'), false);
  await after('p.hidden = true');
  await wait({ selector: '#p', state: 'hidden' });
  assert.equal(await ask('p.hidden'), true);
  await after('p.remove()');
  await wait({ selector: '#p', state: 'detached' });
  assert.equal(await ask('document.querySelector("#p")'), null);
  await after(`location = '${site.crossSite(site.page('/orders/7', '<h1 id=done>Done</h1>'))}'`);
  const [byUrl, bySelector] = await Promise.all([wait({ url: '/orders/*' }), wait({ selector: '#done' })]);
  assert.match(byUrl, /orders\/7/);
  assert.match(bySelector, /heading "Done"/);
  await agent.refused('wait_for_selector', {}, 'BAD_ARGUMENT');
  await agent.refused('wait_for_selector', { selector: '<<' }, 'BAD_ARGUMENT');
});
