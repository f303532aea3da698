import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startAll } from '../support/index.mjs';

const { agent, site, machine } = await startAll();
const op = (tool, args) => ({ tool, args });
const FORM = site.page(
  `<input aria-label=Who><button onclick="hit(document.querySelector('input').value)">Send</button>`,
);

test('a serial batch gives one result for each operation, images too', async () => {
  const ops = [
    op('page_open', { name: 'form' }),
    op('goto', { url: FORM }),
    op('dev_browser_type', { name: 'Who', text: 'Ada' }),
    op('click', { name: 'Send' }),
    op('screenshot'),
  ];
  const { content, isError } = await agent.result('batch', { ops });
  assert(!isError);
  assert.deepEqual(content[0].text.match(/^## .*/gm), [
    '## 1 page_open',
    '## 2 goto',
    '## 3 type',
    '## 4 click',
    '## 5 screenshot',
  ]);
  assert.equal(content[1].type, 'image');
  await site.saw('Ada');
});

test('it stops at an error, and says what ran', async () => {
  const ops = [
    op('evaluate', { code: `hit('first')` }),
    op('click', { name: 'None', timeoutMs: 0 }),
    op('evaluate', { code: `hit('third')` }),
  ];
  assert.match(
    await agent.refused('batch', { ops }, 'NOT_FOUND'),
    /Operation 2 of 3 failed[\s\S]*## 1 evaluate\n""[\s\S]*## 3 evaluate\nNot run/,
  );
  assert.deepEqual([site.count('first'), site.count('third')], [1, 0]);
});

test('parallel operations are in flight together, and each must name its page', async () => {
  const waiting = [];
  const url = site.route('/meet', (_, response) => {
    if (waiting.push(response) === 3)
      for (const each of waiting) each.writeHead(200, { 'content-type': 'text/html' }).end('Met');
  });
  const ops = ['a', 'b', 'c'].map((pageName) => op('goto', { url: `${url}?${pageName}`, pageName }));
  assert.equal((await agent.call('batch', { ops, mode: 'parallel' })).match(/Met/g).length, 3);
  assert.match(await agent.refused('batch', { ops: [op('snapshot')], mode: 'parallel' }, 'BAD_ARGUMENT'), /pageName/);
  await agent.refused('batch', { ops: [op('batch', { ops })] }, 'BAD_ARGUMENT');
});

test('results share one cap, and a short one is kept whole', async () => {
  const long = op('evaluate', { code: `'é'.repeat(30000)` });
  const text = await agent.call('batch', { ops: [long, op('evaluate', { code: '"short"' }), long] });
  assert(Buffer.byteLength(text) < 40_000);
  assert.match(text, /Cut: [\s\S]*"short"[\s\S]*Cut: /);
});

test('guards and --tools bind its operations, on the command line too', async () => {
  const guarded = await machine.agent({ args: ['--no-eval', '--tools', 'batch,goto,evaluate'] });
  await guarded.call('batch', { ops: [op('goto', { url: FORM })] });
  assert.match(await guarded.refused('batch', { ops: [op('evaluate', { code: '1' })] }, 'NOT_PERMITTED'), /--no-eval/);
  assert.match(await guarded.refused('batch', { ops: [op('click', { name: 'Send' })] }, 'NOT_PERMITTED'), /--tools/);
  const input = JSON.stringify([op('goto', { url: FORM }), op('evaluate', { code: '6 * 7' })]);
  assert.match(await machine.ok(['batch', '-'], { input }), /## 2 evaluate\n42/);
});
