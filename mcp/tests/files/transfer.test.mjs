// `upload` and `download`, with the extension's file access off.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { beforeEach, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { scratch, startAll, until } from '../support/index.mjs';

const [extra, outside] = [scratch(), scratch()];
const { agent, site, machine, chrome } = await startAll({ args: ['--uploads-dir', extra], chrome: { debug: 'pipe' } });
const output = join(machine.cwd, '.opencode/dev_browser');
const bytes = randomBytes(1_300_000);
const digest = createHash('sha256').update(bytes).digest('hex');
writeFileSync(join(machine.cwd, 'my cv é.pdf'), bytes);
writeFileSync(join(extra, 'b.txt'), 'bee');
beforeEach(() => {
  site.hits.length = 0;
});

const REPORT = `<script>async function report(files) { for (const file of [...files]) {
  const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', await file.arrayBuffer()));
  hit([file.name, file.type, hash.toHex()].join()); } }
  for (const type of ['dragover', 'drop']) addEventListener(type, (event) => event.preventDefault());</script>`;
const ARRIVED = `my cv é.pdf,application/pdf,${digest}`;
const open = (body) => agent.call('goto', { url: site.page(REPORT + body) });
const pathIn = (reply) => reply.match(/^Saved .* to (\/.*)/m)[1];
const PICK = `const input = document.createElement('input'); input.type = 'file'; input.onchange = () => report(input.files); input.click()`;

for (const [kind, body, target] of [
  ['the only input, hidden', '<input type=file hidden onchange="report(files)">', {}],
  [
    'a label',
    '<label for=f>Attach</label><input id=f type=file hidden onchange="report(files)"><input type=file>',
    { name: 'Attach' },
  ],
  [
    'a button that opens a chooser late',
    `<button onclick="setTimeout(() => { ${PICK} }, 100)">Pick</button>`,
    { name: 'Pick' },
  ],
  ['a plain element that opens a chooser', `<div onclick="${PICK}">Pick</div>`, { name: 'Pick' }],
  [
    'a drop zone',
    `<div ondragover="return false" ondrop="report(event.dataTransfer.files); return false">Drop here</div>`,
    { name: 'Drop here' },
  ],
]) {
  test(`the same bytes reach ${kind}`, async () => {
    await open(body);
    const reply = await agent.call('upload', { paths: ['my cv é.pdf'], ...target });
    assert.match(reply, /"my cv é.pdf" \(1.3 MB\)/);
    assert.doesNotMatch(reply, /held back/);
    await site.saw(ARRIVED);
    assert.equal(site.count(ARRIVED), 1);
  });
}

test('several files reach a cross-site frame, and the reply tells what changed', async () => {
  const frame = site.page(
    `${REPORT}<input type=file multiple accept=".pdf" aria-label=Papers onchange="report(files); after(files.length + ' chosen')">`.replace(
      'after(',
      'this.after(',
    ),
  );
  await open(`<iframe src="${site.crossSite(frame)}"></iframe>`);
  assert.match(
    await agent.call('upload', { paths: ['my cv é.pdf', join(extra, 'b.txt')], name: 'Papers' }),
    /may refuse "b.txt"[\s\S]*2 chosen/,
  );
  await Promise.all([site.saw(ARRIVED), site.saw(/^b\.txt/)]);
});

test('an upload that cannot work is refused, and the page gets nothing', async () => {
  await open(
    '<input type=file id=one onchange="report(files)"><input type=file id=off disabled><button>Other</button>',
  );
  writeFileSync(join(outside, 'key'), 'secret');
  writeFileSync(join(machine.cwd, '.env'), 'secret');
  symlinkSync(join(outside, 'key'), join(machine.cwd, 'link.txt'));
  for (const path of [join(outside, 'key'), `../${basename(outside)}/key`, 'link.txt', '.env']) {
    await agent.refused('upload', { paths: [path], selector: '#one' }, 'NOT_PERMITTED');
  }
  await agent.refused('upload', { paths: ['none.txt'], selector: '#one' }, 'NOT_FOUND');
  await agent.refused('upload', { paths: ['b.txt', 'my cv é.pdf'], selector: '#one' }, 'BAD_ARGUMENT');
  await agent.refused('upload', { paths: ['b.txt'], selector: '#off', timeoutMs: 100 }, 'NOT_ACTIONABLE');
  await agent.refused('upload', { paths: ['b.txt'] }, 'AMBIGUOUS');
  assert.match(
    await agent.refused('upload', { paths: ['b.txt'], name: 'Other' }, 'NOT_ACTIONABLE'),
    /nothing was uploaded/,
  );
  assert.deepEqual(site.hits, []);
});

site.page('/login', '<form><input type=password></form>');
const signIn = site.page('/signed-in', 'Welcome', { 'set-cookie': 'sid=1; HttpOnly; SameSite=Strict' });
const sized = { 'content-length': bytes.length };
const guarded = (path, headers) =>
  site.route(path, (request, response) => {
    if (request.headers.cookie?.includes('sid=1')) response.writeHead(200, headers).end(bytes);
    else response.writeHead(302, { location: '/login' }).end();
  });
const report = guarded('/export', { 'content-disposition': 'attachment; filename="report.bin"', ...sized });
const inline = guarded('/paper.pdf', { 'content-type': 'application/pdf' });

test('a download behind a login is refused, and arrives once signed in', async () => {
  await agent.refused('download', { url: report }, 'AUTH_REQUIRED');
  await agent.call('goto', { url: signIn });
  const moved = site.route('/moved', (_, response) => response.writeHead(302, { location: '/export' }).end());
  const paths = [];
  for (const url of [report, moved, '/paper.pdf']) paths.push(pathIn(await agent.call('download', { url })));
  assert.deepEqual(
    paths,
    ['report.bin', 'report-2.bin', 'paper.pdf'].map((name) => join(output, name)),
  );
  for (const path of paths) assert(readFileSync(path).equals(bytes), path);
  assert.equal(await agent.json('evaluate', { code: 'location.href' }), signIn);
});

test('a click saves an attachment, a popup, a late blob and a linked PDF', async () => {
  const blob = `setTimeout(() => Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['a,b'])), download: 'rows.csv'}).click(), 900)`;
  await open(
    `<a href=/export>Export</a> <a href=/export target=_blank>Popup</a> <a href="${inline}">Paper</a> <button onclick="${blob}">Rows</button><button>Idle</button>`,
  );
  for (const name of ['Export', 'Popup', 'Paper'])
    assert(readFileSync(pathIn(await agent.call('download', { name }))).equals(bytes), name);
  const path = pathIn(await agent.call('download', { name: 'Rows', output: 'data/mine.csv' }));
  assert.deepEqual([path, readFileSync(path, 'utf8')], [join(output, 'data/mine.csv'), 'a,b']);
  assert.match(await agent.refused('download', { name: 'Idle', timeoutMs: 1000 }, 'TIMEOUT'), /No download started/);
});

test('a large file arrives whole, and one of a new site waits for the user', async () => {
  const large = Buffer.concat(Array(30).fill(bytes));
  const url = site.raw('/film.mp4', large, { 'content-type': 'video/mp4', 'content-length': large.length });
  assert(readFileSync(pathIn(await agent.call('download', { url }))).equals(large));
  await agent.refused('download', { url: site.crossSite(url, 'new.test'), timeoutMs: 500 }, 'SITE_NOT_ALLOWED');
});

test('text keeps its bytes, and a name from a site stays in the folder', async () => {
  const latin = Buffer.from('caf\xe9;\xff\r\n', 'latin1');
  for (const name of ['../../up.txt', 'C:\\x\\up.txt', '.gitignore']) {
    const headers = {
      'content-type': 'text/csv',
      'content-encoding': 'gzip',
      'content-disposition': `attachment; filename="${name}"`,
    };
    const path = pathIn(await agent.call('download', { url: site.raw('/named', gzipSync(latin), headers) }));
    assert.deepEqual([dirname(path), readFileSync(path)], [output, latin]);
  }
  assert.equal(readFileSync(join(output, '.gitignore'), 'utf8'), '*\n');
  await agent.refused('download', { url: report, output: '../x' }, 'NOT_PERMITTED');
});

test('files of unknown length arrive side by side, while their tabs are slow to start', async () => {
  const names = ['a', 'b', 'c'];
  const download = (name) => {
    const url = site.raw(`/side/${name}.txt`, gzipSync(name), {
      'content-type': 'text/csv',
      'content-encoding': 'gzip',
    });
    return agent.call('download', { url, pageName: name });
  };
  chrome.delayRenderers(1000);
  const contents = (await Promise.all(names.map(download))).map((reply) => readFileSync(pathIn(reply), 'utf8'));
  assert.deepEqual(contents, names);
});

test('an error, a part of a file and a site that is not allowed save nothing', async () => {
  const before = readdirSync(output);
  await agent.refused('download', { url: '/none.zip' }, 'NAVIGATION_FAILED');
  for (const headers of [{ 'content-length': 5000 }, {}]) {
    site.route('/cut', (_, response) =>
      response
        .writeHead(200, { 'content-type': 'application/zip', ...headers })
        .write('x'.repeat(2000), () => setTimeout(() => response.destroy(), 300)),
    );
    await agent.refused('download', { url: '/cut' }, 'NAVIGATION_FAILED');
  }
  const strict = await machine.agent({ args: ['--no-site-grants'] });
  const foreign = site.crossSite(site.raw('/foreign.txt', 'theirs', { 'content-type': 'text/plain' }), 'shop.test');
  const away = site.route('/away', (_, response) => response.writeHead(302, { location: foreign }).end());
  for (const url of [foreign, away]) await strict.refused('download', { url }, 'SITE_NOT_ALLOWED');
  site.raw('/foreign.txt', 'theirs', { 'content-disposition': 'attachment' });
  await strict.refused('download', { url: away }, 'SITE_NOT_ALLOWED');
  await strict.close();
  assert.deepEqual(readdirSync(output), before);
});

test('no copy and no tab is left behind', async () => {
  await until('an empty folder', () => readdirSync(chrome.downloads).length === 0);
  await until('the extra tabs to close', async () => (await chrome.tabs()).length === 2);
});
