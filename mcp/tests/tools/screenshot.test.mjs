import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { PNG } from 'pngjs';
import { startStage } from '../actions/stage.mjs';
import { textOf } from '../support/index.mjs';

const chrome = { args: ['--force-device-scale-factor=2', '--window-size=600,450'], debug: 'pipe' };
const { agent, site, machine, open, ask, chrome: browser } = await startStage({ chrome });
const folder = join(machine.cwd, '.opencode/dev_browser');
const [RED, GREEN, WHITE] = ['255,0,0', '0,128,0', '255,255,255'];
const BOX = '<div id=box style="width:60px;height:40px;background:red"></div>';

async function shoot(args) {
  const result = await agent.result('screenshot', args);
  const text = textOf(result);
  assert(!result.isError, text);
  const image = result.content.find(({ type }) => type === 'image');
  const path = text.match(/Saved to (.+)/)?.[1];
  const decode = (bytes) => (image.mimeType === 'image/png' ? PNG.sync.read(bytes) : bytes);
  return { text, path, inline: decode(Buffer.from(image.data, 'base64')), file: path && decode(readFileSync(path)) };
}

const colour = ({ data, width }, x, y) => [...data.subarray((y * width + x) * 4, (y * width + x) * 4 + 3)].join();
const isAll = (image, wanted) =>
  [2, image.width - 3].every((x) => [2, image.height - 3].every((y) => colour(image, x, y) === wanted));

test('the window of a background tab, as it is now, saved in a folder that git ignores', async () => {
  await open('<body style="background:red">');
  await ask(`document.body.style.background = 'green'`);
  const { inline, file, path, text } = await shoot();
  assert.deepEqual([file.width, file.height], await ask('[innerWidth * 2, innerHeight * 2]'));
  assert(isAll(inline, GREEN));
  assert(path.startsWith(folder));
  assert.match(text, /0\.50 CSS px/);
  assert.equal(readFileSync(join(folder, '.gitignore'), 'utf8'), '*\n');
});

test('an element, wherever it is and at any zoom', async () => {
  const tall = '<div style="height:2000px"></div>';
  for (const body of [tall + BOX + tall, `${tall}<iframe src="${site.crossSite(site.page(tall + BOX))}"></iframe>`]) {
    await open(body);
    const { file } = await shoot({ selector: '#box' });
    assert.deepEqual([file.width, file.height], [120, 80]);
    assert(isAll(file, RED), body);
  }
  await open(`${tall}<div style="margin-left:99px">${BOX}</div>${tall}`);
  const zoom = (factor) =>
    browser.inWorker(`chrome.tabs.query({}).then(tabs => chrome.tabs.setZoom(tabs.at(-1).id, ${factor}))`);
  await zoom(1.5);
  await agent.call('evaluate', { code: 'while (devicePixelRatio !== 3) await new Promise(requestAnimationFrame)' });
  const { file } = await shoot({ selector: '#box' });
  assert.deepEqual([file.width, file.height], [180, 120]);
  assert(isAll(file, RED));
  assert.equal((await shoot({ selector: '#box', scale: 1 })).file.width, 60);
  await ask(`(box.onclick = () => hit('zoomed'), 0)`);
  await agent.call('click', { selector: '#box' });
  await site.saw('zoomed');
  await zoom(0);
});

test('a page of 20,000 px at scale 2 is whole in the file and within the limit inline', async () => {
  await open(
    '<body style="margin:0"><div style="height:19900px;background:linear-gradient(red 100px,white 0)"></div><div style="height:100px;background:green"></div>',
  );
  const { file, inline, text } = await shoot({ fullPage: true });
  assert.equal(file.height, 40_000);
  assert.deepEqual(
    [100, 20_000, 39_900].map((y) => colour(file, 50, y)),
    [RED, WHITE, GREEN],
  );
  assert.equal(inline.height, 2000);
  assert.deepEqual(
    [2, 1997].map((y) => colour(inline, 5, y)),
    [RED, GREEN],
  );
  assert(text.length < 300);
});

test('labels are in the picture and gone afterwards', async () => {
  await open('<button style="margin:40px">Pay</button>');
  const html = await agent.call('evaluate', { code: 'document.documentElement' });
  const hasLabel = ({ data }) => data.includes(Buffer.from([0xc2, 0x18, 0x5b]));
  assert(hasLabel((await shoot({ labels: true })).inline));
  assert(!hasLabel((await shoot()).inline));
  assert.equal(await agent.call('evaluate', { code: 'document.documentElement' }), html);
});

test('JPEG, a chosen name, no file, and names that would leave the folder', async () => {
  await open(BOX);
  const { file, path } = await shoot({ output: 'my shot.jpg', quality: 50 });
  assert.equal(path, join(folder, 'my shot.jpg'));
  assert.equal(file.readUInt16BE(0), 0xffd8);
  const before = readdirSync(folder);
  assert.equal((await shoot({ saveToFile: false })).path, undefined);
  for (const output of ['../out.png', join(machine.cwd, 'out.png')])
    await agent.refused('screenshot', { output }, 'NOT_PERMITTED');
  assert.deepEqual(readdirSync(folder), before);
  assert(!existsSync(join(machine.cwd, 'out.png')));
  await agent.refused('screenshot', { scale: 99 }, 'BAD_ARGUMENT');
});
