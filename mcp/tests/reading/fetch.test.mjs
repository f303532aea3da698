import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf, startAll, until } from '../support/index.mjs';

const { agent, site, machine } = await startAll();
const fetched = (url, args) => agent.call('fetch', { url, ...args });
const tabs = async () =>
  (await agent.json('pages_list')).pages.map(({ name }) => name).filter((name) => name.startsWith('fetch'));
const redirect = (path, location) => site.route(path, (_, response) => response.writeHead(302, { location }).end());

test('React and Vue apps are read once their data has come', async () => {
  const react =
    await site.app(`import { useEffect, useState } from 'react'; import { createRoot } from 'react-dom/client';
    function App() {
      const [step, setStep] = useState(0);
      useEffect(() => { if (step < 2) fetch('/slow?ms=700&step=' + 'ab'[step]).then((r) => r.text()).then(() => setStep(step + 1)) }, [step]);
      return <><h1>Orders</h1>{step === 2 && <p>Order 17 shipped</p>}</>;
    }
    createRoot(root).render(<App />);`);
  assert.match(await fetched(react), /\(HTTP 200\) "Test"\n\n# Orders\n\nOrder 17 shipped$/);
  const vue = await site.app(`import { createApp, h, ref } from 'vue';
    const text = ref('Loading…');
    setTimeout(() => createApp(() => h('p', text.value)).mount('#root'), 500);
    setTimeout(() => requestAnimationFrame(() => { text.value = 'Three messages' }), 1500);`);
  assert.match(await fetched(vue), /"Test"\n\nThree messages$/);
});

test('waitMs covers a page that gives no sign, and a page that never ends says so', async () => {
  const late = site.page(`<p id=p>Early</p><script>setTimeout(() => p.textContent = 'Late', 700)</script>`);
  assert.match(await fetched(late, { waitMs: 900 }), /Late$/);
  const stuck = site.page(`<p>Partial</p><script>fetch('/slow?ms=6000')</script>`);
  assert.match(await fetched(stuck, { timeoutMs: 2000 }), /may be unfinished: GET .*slow.*Partial/s);
  const clock = site.page(
    `<p id=p>0</p><script>alert('Hi'); setInterval(() => p.textContent = Date.now(), 20)</script>`,
  );
  assert.doesNotMatch(await fetched(clock), /unfinished/);
  const closed = site.page('<div><template shadowrootmode=closed>Inside</template></div>');
  assert.match(await fetched(closed), /"Test"\n\nInside$/);
});

test('single sign-on passes through a site that is not allowed', async () => {
  const callback = site.route('/callback', (_, response) =>
    response.writeHead(302, { 'set-cookie': 'sso=1', location: '/report' }).end(),
  );
  const service = site.page(
    `<form method=post action="${callback}"></form><script>setTimeout(() => document.forms[0].submit(), 400)</script>`,
  );
  const report = site.route('/report', ({ headers }, response) =>
    headers.cookie?.includes('sso=1')
      ? response.setHeader('content-type', 'text/html').end('<h1>Quarterly report</h1>')
      : response.writeHead(302, { location: site.crossSite(service, 'corp.test') }).end(),
  );
  assert.match(await fetched(report), /\/report \(HTTP 200\)\n\n# Quarterly report$/);
  const refresh = site.page(`<meta http-equiv=refresh content="1; url=${report}"><p>Moved</p>`);
  assert.match(await fetched(refresh), /Quarterly report/);
});

test('a redirect that stays on a site that is not allowed shows nothing of it', async () => {
  const page = site.page('<p>Private words</p>');
  const [other, signOn] = await Promise.all([
    agent.refused(
      'fetch',
      { url: redirect('/away', site.crossSite(page, 'other.test')), timeoutMs: 5000 },
      'SITE_NOT_ALLOWED',
    ),
    agent.refused('fetch', { url: redirect('/gone', site.crossSite(page, 'login.corp.test')) }, 'AUTH_REQUIRED'),
  ]);
  assert.doesNotMatch(other + signOn, /Private words/);
});

test('answers that are no HTML', async () => {
  const serve = (path, type, content) => fetched(site.raw(path, content, { 'content-type': type }));
  assert.match(
    await serve('/a.json', 'application/json', '{"a_b": [1,  "<i>*"]}'),
    /\n\n\{"a_b": \[1, {2}"<i>\*"\]\}$/,
  );
  assert.match(await serve('/a.txt', 'text/plain', '# one\n  two'), /\n\n# one\n {2}two$/);
  assert.match(
    await serve('/a.xml', 'application/xml', '<feed><item id="1">x</item></feed>'),
    /\n\n<feed><item id="1">x<\/item><\/feed>$/,
  );
  assert.match(await serve('/a.csv', 'text/csv', 'a,b\n1,2'), /is a download.*saved it as .*a\.csv\n\na,b\n1,2$/);
  assert.match(await serve('/a.zip', 'application/zip', Buffer.from([80, 75, 0, 255])), /saved it as .*not shown/s);
  assert.match(await serve('/a.pdf', 'application/pdf', '%PDF-1.4\n%%EOF'), /application\/pdf.*Use download/);
  assert.match(await fetched(site.route('/none', (_, response) => response.writeHead(204).end())), /HTTP 204/);
  assert.match(
    await fetched(site.route('/broken', (_, response) => response.writeHead(500).end())),
    /HTTP 500\)\n\nNo text/,
  );
  assert.match(await fetched(`${site.origin}/missing`), /HTTP 404\)\n\nNot found$/);
  await agent.refused('fetch', { url: 'back' }, 'BAD_ARGUMENT');
});

test('parallel fetches overlap, each gets its own page, and the spare tabs close', async () => {
  // Chrome opens six connections to a host. None is answered until all six are there.
  const waiting = [];
  const route = site.route('/together', (_, response, { url }) => {
    waiting.push(() => response.setHeader('content-type', 'text/html').end(`<p>Page ${url.searchParams.get('n')}</p>`));
    if (waiting.length === 6) for (const answer of waiting) answer();
    else if (waiting.length > 6) waiting.at(-1)();
  });
  // A host of its own, to which no earlier page holds a connection.
  const url = site.crossSite(route, 'many.localhost');
  const before = new Set([...(await tabs()), 'fetch:many.localhost']);
  const replies = await Promise.all(Array.from({ length: 10 }, (_, n) => fetched(`${url}?n=${n}`)));
  for (const [n, reply] of replies.entries()) assert(reply.endsWith(`Page ${n}`), reply);
  await until('no more tabs than before', async () => (await tabs()).every((name) => before.has(name)));
});

test('later pages come from the same load, and a new fetch loads again', async () => {
  let loads = 0;
  const url = site.route('/long', (_, response) =>
    response.setHeader('content-type', 'text/html').end(`<p>${'word '.repeat(30)}</p><p>Load ${++loads}</p>`),
  );
  const [, offset] = /offset: (\d+)/.exec(await fetched(`${url}#top`, { maxChars: 100 }));
  assert.match(await fetched(`${url}#top`, { offset }), /Load 1$/);
  assert.match(await fetched(`${url}#top`), /Load 2$/);
});

test('it leaves alone the selected page, and a tab of its own in which the agent has begun to work', async () => {
  await agent.call('goto', { url: site.page('<p>My work</p>') });
  const forms = await fetched(site.page('<input aria-label=Note>'), { format: 'forms' });
  const [, pageName] = /pageName "(.*)"/.exec(forms);
  await agent.call('type', { pageName, snapshotRef: refOf(forms, 'Note'), text: 'draft' });
  assert.match(await fetched(site.page('<p>Other</p>')), /Other$/);
  assert.match(await agent.call('read'), /My work$/);
  assert.match(await agent.call('read', { pageName }), /\[draft\]$/);
  await agent.call('page_close', { pageName });
});

test('only the latest hosts keep a tab', async () => {
  const url = site.page('<p>Hello</p>');
  for (const host of 'abcdefg') await fetched(site.crossSite(url, `${host}.localhost`));
  await until(
    'five tabs',
    async () => String((await tabs()).sort()) === String([...'cdefg'].map((host) => `fetch:${host}.localhost`)),
  );
});

test('a page that hangs or reloads for ever is a timeout, and the next fetch works', async () => {
  for (const script of ['location.reload()', 'for (;;);']) {
    const url = site.page(`<script>onload = () => setTimeout(() => { hit('${script}'); ${script} }, 20)</script>`);
    await agent.refused('fetch', { url, timeoutMs: 3000 }, 'TIMEOUT');
    await site.saw(script);
    assert(!(await agent.call('pages_list')).includes(url));
    assert.match(await fetched(site.page('<p>Well</p>')), /Well$/);
  }
});

test('the subcommand prints plain text', async () => {
  assert.match(await machine.ok(['fetch', site.page('<h1>Shell</h1>'), '--format', 'text']), /"Test"\n\nShell\n$/);
});
