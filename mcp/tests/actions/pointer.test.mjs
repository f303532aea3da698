import assert from 'node:assert/strict';
import { test } from 'node:test';
import { refOf } from '../support/index.mjs';
import { startStage } from './stage.mjs';

const { agent, site, open, ask } = await startStage();

test('hovering opens a menu made of CSS alone, whose item can then be clicked', async () => {
  await open(
    `<style>ul{display:none;margin:0}div:hover ul{display:block}</style><div><a href=#>Products</a><ul><li><a href=# onclick="hit('tea')">Tea</a></ul></div>`,
  );
  const reply = await agent.call('pointer', { action: 'hover', name: 'Products' });
  await agent.call('click', { snapshotRef: refOf(reply, 'Tea') });
  await site.saw('tea');
});

test('an HTML5 drag carries its data to a zone that is out of view', async () => {
  await open(`<div id=card draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'card 7')" ondragend="hit('end')">Card</div><div style="height:3000px"></div>
    <div id=zone style="height:80px" ondragover="event.preventDefault()" ondrop="event.preventDefault(); this.textContent = 'Got ' + event.dataTransfer.getData('text/plain')">Zone</div>`);
  assert.match(
    await agent.call('pointer', { action: 'drag', selector: '#card', to: { selector: '#zone' } }),
    /Got card 7/,
  );
  await site.saw('end');
});

test('a pointer-driven drag ends on the zone, although the card covers it by then', async () => {
  await open(`<div id=card style="position:fixed;left:20px;top:20px;width:120px;height:120px;background:#ccc;z-index:1;user-select:none">Card</div>
    <div id=zone style="position:fixed;left:500px;top:300px;width:40px;height:40px">Zone</div><script>
    card.onpointerdown = e => card.setPointerCapture(e.pointerId);
    card.onpointermove = e => e.buttons && Object.assign(card.style, { left: e.clientX - 60 + 'px', top: e.clientY - 60 + 'px' });
    card.onpointerup = e => hit([e.clientX, e.clientY]);
  </script>`);
  await agent.call('pointer', { selector: '#card', to: { name: 'Zone' } });
  await site.saw('520,320');
  await agent.call('pointer', { selector: '#card', to: { x: 100, y: 200 } });
  await site.saw('100,200');
  await agent.refused('pointer', { selector: '#card', to: { selector: '#none' }, timeoutMs: 100 }, 'NOT_FOUND');
  assert.equal(site.hits.length, 2);
});

test('a path is drawn through each point, relative to its canvas', async () => {
  await open(`<canvas id=c width=300 height=200 style="position:absolute;left:100px;top:50px"></canvas><script>
    path = []; c.onpointerdown = c.onpointermove = e => e.buttons && path.push([e.offsetX, e.offsetY]);
  </script>`);
  const path = [
    [10, 10],
    [200, 20],
    [120, 150],
  ];
  await agent.call('pointer', { selector: '#c', path });
  assert.deepEqual(await ask('path'), path);
  await agent.refused(
    'pointer',
    {
      path: [
        [1, 1],
        [1, 9999],
      ],
    },
    'BAD_ARGUMENT',
  );
});

test('scroll moves the page by an amount, to a position and to a target', async () => {
  await open(
    `<style>html{scroll-behavior:smooth}</style><div style="height:5000px;width:4000px"></div><h2>Far</h2><div style="height:5000px"></div>`,
  );
  assert.match(await agent.call('scroll', { dy: 700 }), /y=700 of/);
  await agent.call('scroll', { dy: -200, dx: 50 });
  assert.deepEqual(await ask('[scrollX, scrollY]'), [50, 500]);
  await agent.call('scroll', { to: 1234 });
  assert.equal(await ask('scrollY'), 1234);
  assert.match(await agent.call('scroll', { to: 'bottom' }), /the end/);
  assert.match(await agent.call('scroll', { dy: 100 }), /Did not move/);
  await agent.call('scroll', { name: 'Far' });
  assert.equal(
    await ask(`Math.abs(document.querySelector('h2').getBoundingClientRect().y - innerHeight / 2) < 50`),
    true,
  );
  await agent.refused('scroll', { to: 'sideways' }, 'BAD_ARGUMENT');
});

test("scroll finds an app's own scroller, and reports the rows that it loads", async () => {
  await open(`<style>html,body{height:100%;margin:0;overflow:hidden}</style><main id=list style="height:100%;overflow:auto"><p style="height:3000px">Rows</p><p id=end>End</p></main><script>
    new IntersectionObserver(async ([{ isIntersecting }], watcher) => {
      if (!isIntersecting) return;
      watcher.disconnect();
      await (await fetch('/slow?ms=100')).text();
      end.insertAdjacentHTML('afterend', '<p style="height:900px">More rows</p>');
    }).observe(end);
  </script>`);
  const reply = await agent.call('scroll', { to: 'bottom' });
  assert.match(reply, /More rows/);
  assert.doesNotMatch(reply, /the end/);
});

test('scroll moves the scroller around a target, in a frame too, and turns the wheel where there is none', async () => {
  const inner = site.crossSite(
    site.page(
      `<div style="height:90px;overflow:auto" onscroll="hit(this.scrollTop)"><p style="height:900px">Terms</p></div>`,
    ),
  );
  await open(`<iframe src="${inner}"></iframe><canvas id=map onwheel="hit('wheel ' + event.deltaY)"></canvas>`);
  await agent.call('scroll', { name: 'Terms', dy: 120 });
  await site.saw('120');
  await agent.call('scroll', { selector: '#map', dy: 300 });
  await site.saw('wheel 300');
});
