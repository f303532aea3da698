import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf } from '../support/index.mjs';
import { startStage } from './stage.mjs';

const { agent, site, chrome, open, ask } = await startStage({ chrome: { debug: 'pipe' } });
const click = (args) => agent.call('click', { name: 'Go', ...args });
const page = (handler, rest = '') =>
  open(
    `<button id=go>Go</button><p id=out></p>${rest}<script>const show=()=>out.textContent='All '+'done';go.onclick=async()=>{${handler}}</script>`,
  );

const RESULTS = {
  'at once': 'show()',
  'after a request': `await (await fetch('/slow?ms=300')).text(); show()`,
  'after a request whose body is never read': `await fetch('/slow?ms=100'); show()`,
  'after two requests in a row': `await (await fetch('/slow?ms=80')).text(); await (await fetch('/slow?ms=90')).text(); show()`,
  'after a posted task, beside one that comes at once': `go.textContent = 'Going'; const { port1, port2 } = new MessageChannel(); port1.onmessage = show; port2.postMessage(0)`,
  'after a task that the browser queues': 'scheduler.postTask(show)',
  'after a timer': 'setTimeout(show, 400)',
  'after a timer and then a request': `setTimeout(async () => { await (await fetch('/slow?ms=100')).text(); show() }, 200)`,
  'after two animation frames': 'requestAnimationFrame(() => requestAnimationFrame(show))',
  'after a transition': `out.style.cssText='visibility:hidden;opacity:0'; show(); out.offsetTop; out.style.cssText='transition:visibility 0s .3s,opacity .3s'`,
};

for (const [when, handler] of Object.entries(RESULTS)) {
  test(`the reply holds a result that comes ${when}`, async () => {
    await page(handler);
    assert.match(await click(), /All done/);
  });
}

test('a click with no effect says so, and leaves the timer functions as they were', async () => {
  await page('', '<script>const original = [setTimeout, requestAnimationFrame]</script>');
  assert.match(await click(), /Nothing changed/);
  assert.equal(await ask('original[0] === setTimeout && original[1] === requestAnimationFrame'), true);
});

test('a toast is reported before its own timer hides it', async () => {
  await page('show(); setTimeout(() => out.remove(), 1500)');
  assert.match(await click(), /All done/);
});

test('a request that outlasts the wait is named', async () => {
  await page(`fetch('/slow?ms=60000')`);
  assert.match(await click(), /Still pending: GET .*slow\?ms=60000/);
});

test("the page's own endless requests are neither awaited nor named", async () => {
  await page(
    'show()',
    `<script>fetch('/slow?ms=60000'); setInterval(() => fetch('/missing?t=' + Date.now()), 20)</script>`,
  );
  const reply = await click();
  assert.match(reply, /All done/);
  assert.doesNotMatch(reply, /Still pending/);
});

test('failed requests and uncaught errors are reported', async () => {
  site.route('/broken', (_, response) => response.writeHead(500).end('no'));
  await page(`await (await fetch('/broken', { method: 'POST' })).text(); throw new Error('Card\\nlost')`);
  const reply = await click();
  assert.match(reply, /Failed request: POST .*\/broken \(500\)/);
  assert.match(reply, /Uncaught error: "Error: Card"/);
});

test('a link, a form and a script that navigate reply with the new page', async () => {
  const next = site.page('<title>Next</title><button>Onward</button>');
  const slow = site.route('/late', (_, response) =>
    setTimeout(() => response.writeHead(302, { location: site.crossSite(next) }).end(), 300),
  );
  for (const body of [
    `<a href="${next}">Go</a>`,
    `<form method=post action="${slow}"><button>Go</button></form>`,
    `<button onclick="setTimeout(() => location = '${next}', 100)">Go</button>`,
    `<button onclick="fetch('/slow?ms=50').then(r => r.text()).then(() => location = '${next}')">Go</button>`,
  ]) {
    await open(body);
    const reply = await click();
    assert.match(reply, /Navigated to .* \(HTTP 200\) "Next"/, body);
    await agent.call('click', { snapshotRef: refOf(reply, 'Onward') });
  }
});

test('a link inside a frame replies with what the frame then shows', async () => {
  const inner = site.page(`<a href="${site.page('<h1>Second step</h1>')}">Go</a>`);
  await open(`<iframe src="${site.crossSite(inner)}"></iframe>`);
  assert.match(await click(), /Second step/);
});

test('a hash route, the same one twice, a 204, a cancelled and a failed navigation get true replies', async () => {
  await open(
    `<a href="#/cart">Go</a><p id=out></p><script>onhashchange = () => out.textContent = 'Your cart'</script>`,
  );
  assert.match(await click(), /Now at .*#\/cart[\s\S]*Your cart/);
  assert.match(await click(), /Nothing changed/);
  await open(`<a href="${site.route('/empty', (_, response) => response.writeHead(204).end())}">Go</a>`);
  assert.match(await click(), /Nothing changed/);
  await open(`<a href="/elsewhere">Go</a><script>navigation.onnavigate = e => e.preventDefault()</script>`);
  assert.match(await click(), /Nothing changed/);
  await agent.call('evaluate', { code: 'navigation.onnavigate = null' });
  await open(`<a href="${site.route('/reset', (request) => request.socket.destroy())}">Go</a>`);
  assert.match(await click(), /Navigation failed: .*ERR_EMPTY_RESPONSE/);
});

test('a download is reported, by attachment or by attribute', async () => {
  const file = site.raw('/file', 'a,b', { 'content-disposition': 'attachment; filename=rows.csv' });
  await open(`<a href="${file}">Go</a>`);
  assert.match(await click(), /Download started: "rows.*csv"/);
  await page(
    `Object.assign(document.createElement('a'), { href: URL.createObjectURL(new Blob(['x'])), download: 'made.txt' }).click()`,
  );
  assert.match(await click(), /Download started: "made.*txt"/);
});

test('a new tab is named, can be used, and may close itself', async () => {
  const popup = site.page('/receipt', `<button onclick="window.close()">Go</button>`);
  for (const body of [
    `<a target=_blank href="${popup}">Go</a>`,
    `<button onclick="window.open('${popup}')">Go</button>`,
  ]) {
    await open(body);
    const [, pageName] = (await click()).match(/New tab: pageName "(.+?)" at .*\/receipt/);
    assert.match(await click({ pageName }), /The page closed/);
  }
});

test('a click that closes its page succeeds, also when word of the closing comes late', async () => {
  await chrome.inWorker(`{
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (batch) {
      if (!batch.includes('"tabGone"')) return send.call(this, batch);
      WebSocket.prototype.send = send;
      const items = Object.groupBy(JSON.parse(batch), ({ notice }) => (notice?.kind === 'tabGone' ? 'late' : 'now'));
      send.call(this, JSON.stringify(items.now ?? []));
      setTimeout(() => send.call(this, JSON.stringify(items.late)), 300);
    };
  }`);
  await open(`<a target=_blank href="${site.page('<button onclick="window.close()">Go</button>')}">Go</a>`);
  const [, pageName] = (await click()).match(/New tab: pageName "(.+?)"/);
  assert.match(await click({ pageName }), /The page closed/);
});

test('a file chooser does not open on the screen', async () => {
  await open('<label>Go <input type=file></label>');
  assert.match(await click(), /file chooser/);
});

test('a handler that never returns gives an unknown outcome, and goto revives the page', async () => {
  await page('for (;;);');
  await agent.refused('click', { name: 'Go', timeoutMs: 500 }, 'OUTCOME_UNKNOWN');
  assert.match(await open('<h1>Alive</h1>'), /Alive/);
});

test('what a failed action changed is still news to the next diff', async () => {
  await open(
    `<label><input type=checkbox onclick="out.textContent='Not allowed'; return false">Agree</label><p id=out></p>`,
  );
  await agent.refused('type', { name: 'Agree', text: 'true' }, 'NOT_ACTIONABLE');
  assert.match(await agent.call('snapshot', { diff: true }), /Not allowed/);
});

test('a reply holds what came at once as well as what a quick request brought, each time', async () => {
  await page(
    `log.append('Sent' + ++go.value + ' '); await (await fetch('/slow?ms=0')).text(); out.textContent = 'Got' + go.value`,
    '<p id=log></p>',
  );
  for (let count = 1; count <= 15; count++) {
    const reply = await click();
    for (const word of ['Sent', 'Got']) assert.match(reply, new RegExp(`${word}${count}\\b`));
  }
});

test('each action of a batch waits for its own timers, also in a document that was written anew', async () => {
  await page('');
  await click();
  const button = `<button onclick="setTimeout(() => out.value++, 150)">Go</button><output id=out>10</output>`;
  await ask(`document.open(), document.write(${JSON.stringify(button)}), document.close(), true`);
  const reply = await agent.call('batch', { ops: Array(3).fill({ tool: 'click', args: { name: 'Go' } }) });
  assert.match(reply, /: 11\b.*: 12\b.*: 13\b/s);
});

test('the timer functions are put back without a further call', async () => {
  const isBack = 'setTimeout === original';
  await page(
    `const poll = setInterval(() => ${isBack} && (hit('put back'), clearInterval(poll)), 20)`,
    '<script>const original = setTimeout</script>',
  );
  await click();
  await site.saw('put back');
});

test('a frame that is inserted again is read as the new frame that it is', async () => {
  const [first, second] = ['First', 'Second'].map((word) => site.page(`<p>${word} text</p>`));
  await open(`<iframe id=inner src="${first}"></iframe>`);
  assert.match(await agent.call('snapshot'), /First text/);
  await ask(
    `new Promise((done) => { const frame = inner; frame.remove(); frame.src = '${second}'; frame.onload = () => done(1); document.body.append(frame) })`,
  );
  assert.match(await agent.call('snapshot'), /Second text/);
});
