import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf } from '../support/index.mjs';
import { startStage } from './stage.mjs';

const { agent, site, open, ask } = await startStage();
const GO = `<button id=go onclick="event.isTrusted && hit('go')">Go</button>`;
const gap = (px) => `<div style="height:${px}px"></div>`;
const frame = (body, style = '', cross = true) => {
  const url = site.page(body);
  return `<iframe src="${cross ? site.crossSite(url) : url}" style="${style}"></iframe>`;
};

const REACHABLE = {
  'below the fold': gap(4000) + GO + gap(4000),
  'on a page that scrolls smoothly': `<style>html{scroll-behavior:smooth}</style>${gap(4000)}${GO}`,
  'in nested scrollers': `<div style="height:150px;overflow:auto">${gap(900)}<div style="width:200px;overflow:auto"><div style="margin-left:3000px">${GO}</div></div></div>`,
  'in the gap between sticky bars': `<div style="position:fixed;inset:0 0 35% 0;background:#ddd"></div><div style="position:fixed;inset:85% 0 0 0;background:#ddd"></div>${gap(3000)}${GO}${gap(3000)}`,
  'wrapped over two lines': `<p style="width:30ch;font:16px/60px monospace">aaaaaaaaaaaaaaaaaaaaaaaaaa <a id=go href="#" onclick="hit('go')">Go further</a> bbbbbbbbbbbbbb</p>`,
  'half covered': `<button id=go style="width:300px" onclick="hit('go')">Go</button><div style="position:absolute;left:0;top:0;width:250px;height:99px;background:#ddd" onclick="hit('cover')"></div>`,
  'with another control at its middle': `<div id=go role=button style="width:300px;text-align:center;padding:20px" onclick="hit('go')"><button onclick="event.stopPropagation();hit('inner')">Delete</button></div>`,
  'sliding in': `<style>@keyframes in{from{transform:translateX(700px)}}#go{animation:in .5s linear}</style>${GO}`,
  'moved by a script': `${GO}<script>let n=0;(function step(){go.style.marginLeft=n*60+'px';if(++n<15)requestAnimationFrame(step)})()</script>`,
  'that jumps when hovered': `<button id=go onmouseover="this.style.marginTop='200px'" onclick="hit('go')">Go</button><script>onclick=e=>e.target==go||hit('stray')</script>`,
  'enabled late': `<button id=go disabled onclick="hit('go')">Go</button><script>setTimeout(()=>go.disabled=false,400)</script>`,
  'that appears late': `<script>setTimeout(()=>document.body.insertAdjacentHTML('beforeend',${JSON.stringify(GO)}),400)</script>`,
  'hidden behind its styled label': `<input id=go type=checkbox style="display:none" onchange="hit('go')"><label for=go>Agree</label>`,
  'with no box of its own': `<a id=go href="#" style="display:contents" onclick="hit('go')"><b>Go</b></a>`,
  'in a closed shadow root': `<div><template shadowrootmode=closed>${GO}</template></div>`,
  'whose text comes through a slot': `<x-button><template shadowrootmode=open><button id=go onclick="hit('go')"><slot></slot></button></template>Go on with it</x-button>`,
  'in a same-site frame': gap(2000) + frame(gap(800) + GO, 'border:9px solid;padding:20px', false),
  'in a cross-site frame': gap(2000) + frame(gap(800) + GO, 'margin-left:200px;border:9px solid'),
  'in a scaled frame': frame(`<div style="margin:90px 0 0 200px">${GO}</div>`, 'transform:scale(.5)'),
  'in a frame within a frame':
    gap(1500) + frame(`${gap(500)}<iframe src="${site.page(gap(400) + GO)}"></iframe>`, 'width:500px;height:300px'),
  'in an image map': `<img usemap=#m width=200 height=100 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"><map name=m><area id=go alt=Go coords=150,50,190,90 href=# onclick="hit('go')"></map>`,
};

for (const [where, body] of Object.entries(REACHABLE)) {
  test(`clicks once on an element ${where}`, async () => {
    await open(body);
    assert.match(await agent.call('click', { selector: '#go' }), /^Clicked /);
    await site.saw('go');
    assert.deepEqual(site.hits, ['go']);
  });
}

const UNREACHABLE = {
  'a banner': [
    `${GO}<div style="position:fixed;inset:0;background:#0008" onclick="hit('cover')"><p>We use cookies</div>`,
    /covered by .*We use cookies/,
  ],
  'a modal': [
    `${GO}<dialog id=d aria-label="Sign up">Hello</dialog><script>d.showModal()</script>`,
    /covered by dialog "Sign up"/,
  ],
  'a cover over its frame': [
    `${frame(GO)}<div style="position:fixed;inset:0" onclick="hit('cover')">Paywall</div>`,
    /covered by .*Paywall/,
  ],
  'a cover that comes with the pointer': [
    `${GO}<div id=c hidden style="position:fixed;inset:0" onclick="hit('cover')">Wait!</div><script>go.onmouseover=()=>c.hidden=false</script>`,
    /covered by .*Wait!/,
  ],
  'being disabled': [`<fieldset disabled>${GO}</fieldset>`, /is disabled/],
  'aria-disabled': [`<div id=go role=button aria-disabled=true onclick="hit('go')">Go</div>`, /is disabled/],
  'being hidden': [`<div hidden>${GO}</div>`, /not visible/],
  'being inert': [`<div inert>${GO}</div>`, /inert|not visible|disabled/],
};

for (const [cause, [body, message]] of Object.entries(UNREACHABLE)) {
  test(`refuses a click that is prevented by ${cause}`, async () => {
    await open(body);
    assert.match(await agent.refused('click', { selector: '#go', timeoutMs: 600 }, 'NOT_ACTIONABLE'), message);
    await ask(`hit('end')`);
    assert.deepEqual(site.hits, ['end']);
  });
}

test('buttons, counts, modifiers and positions reach the page', async () => {
  await open(`<div id=pad style="height:200px">Pad</div><script>
    log = [];
    for (const type of ['click', 'dblclick', 'auxclick']) pad.addEventListener(type, e => log.push([type, e.button, e.shiftKey, e.altKey].join()));
    pad.oncontextmenu = e => (log.push('menu'), e.preventDefault());
    pad.onmousedown = e => window.at = [e.clientX, e.clientY];
  </script>`);
  await agent.call('click', { selector: '#pad', modifiers: ['Shift', 'Alt'] });
  assert.deepEqual(await ask('log.splice(0)'), ['click,0,true,true']);
  await agent.call('click', { selector: '#pad', clickCount: 2 });
  assert.deepEqual(await ask('log.splice(0)'), [
    'click,0,false,false',
    'click,0,false,false',
    'dblclick,0,false,false',
  ]);
  await agent.call('click', { selector: '#pad', button: 'right' });
  assert.deepEqual(await ask('log.splice(0)'), ['menu', 'auxclick,2,false,false']);
  await agent.call('click', { x: 40, y: 50 });
  assert.deepEqual(await ask('at'), [40, 50]);
  assert.match(await agent.refused('click', { x: 40, y: 9000 }, 'BAD_ARGUMENT'), /outside the window/);
});

test('several matches are listed, and nth or a listed ref picks one', async () => {
  const row = (name) => `<tr><td>${name}<td><button onclick="hit('${name}')">Edit</button>`;
  await open(
    `<button hidden>Edit</button><table>${['Ada', 'Grace'].map(row).join('')}</table>${frame(`<table>${row('Edsger')}</table>`)}`,
  );
  const listed = await agent.refused('click', { name: 'Edit' }, 'AMBIGUOUS');
  assert.match(listed, /3 elements[\s\S]*nth=1: button "Edit" \[ref=e\d+\] in "Grace Edit"/);
  await agent.call('click', { name: 'Edit', nth: 2 });
  await agent.call('click', { snapshotRef: listed.match(/nth=0: .*?(\[ref=e\d+\])/)[1] });
  assert.deepEqual(site.hits, ['Edsger', 'Ada']);
});

test('a name means the exact control before a part of one, and role narrows it', async () => {
  await open(`<h1>Save</h1><button onclick="hit('all')">Save all</button><button onclick="hit('one')">Save</button>
    <a href=# onclick="hit('link')">Help</a><button>Help</button><p onclick="hit('text')">Plain   words</p>
    <my-card><template shadowrootmode=open><button onclick="hit('shadow')">In</button></template></my-card>`);
  for (const target of [
    { name: 'save' },
    { name: 'Help', role: 'link' },
    { name: 'plain words' },
    { selector: 'my-card button' },
  ]) {
    await agent.call('click', target);
  }
  assert.deepEqual(site.hits, ['one', 'link', 'text', 'shadow']);
});

test('bad targets are named', async () => {
  await open(GO);
  assert.match(
    await agent.refused('click', { selector: 'button:has-text("Go")' }, 'BAD_ARGUMENT'),
    /not a valid CSS selector/,
  );
  assert.match(await agent.refused('click', { selector: '#none', timeoutMs: 100 }, 'NOT_FOUND'), /#none/);
  await agent.refused('click', {}, 'BAD_ARGUMENT');
  await agent.refused('click', { snapshotRef: 'Go' }, 'BAD_ARGUMENT');
  await agent.refused('click', { selector: '#go', name: 'Go' }, 'BAD_ARGUMENT');
  await agent.refused('click', { name: `"]); hit('injected'); //`, timeoutMs: 0 }, 'NOT_FOUND');
  assert.deepEqual(site.hits, []);
});

test('a ref from before a navigation hits nothing', async () => {
  const old = refOf(await open(GO), 'Go');
  await open(GO);
  await agent.refused('click', { snapshotRef: old }, 'STALE_REF');
  assert.deepEqual(site.hits, []);
});

test('clicking an option chooses it', async () => {
  await open(`<select aria-label=Size onchange="hit(this.value)"><option>S<option id=m>M</select>`);
  assert.match(await agent.call('click', { selector: '#m' }), /holds "M"/);
  await site.saw('M');
  assert.match(await agent.refused('click', { name: 'Size' }, 'NOT_ACTIONABLE'), /Use type/);
});
