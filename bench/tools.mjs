// Each everyday tool through MCP, batch and the command line, on small and hard pages. Times are medians in milliseconds.
import { test } from 'node:test';
import { startAll } from '../mcp/tests/support/index.mjs';
import { readPages } from './lib/pages.mjs';
import { medianMs, report } from './lib/report.mjs';

const { agent, site, machine } = await startAll({ args: ['--tools', 'all'] });
const times = (count, item) => Array.from({ length: count }, (_, index) => item(index)).join('');
const FORM = `<input id=field aria-label=Note><button id=count onclick="out.value++">Count</button><output id=out>0</output>`;
const table = (rows) =>
  `${FORM}<table>${times(rows, (n) => `<tr><td>Part ${n}<td>${n * 7} left<td><button>Edit</button>`)}</table>`;
const inner = site.page('<p>An advert <a href=#>More</a>');
const [, largestReal] = readPages().toSorted((a, b) => b[1].length - a[1].length)[0];

const PAGES = {
  small: site.page(FORM),
  documentation: site.raw('/documentation', String(largestReal).replace(/<body[^>]*>/, `$&${FORM}`), {
    'content-security-policy': "default-src 'unsafe-inline'",
  }),
  'MUI form': await site.app(
    `import { createRoot } from 'react-dom/client'; import { Button, Card, Checkbox, TextField } from '@mui/material';
    createRoot(root).render(Array.from({ length: 100 }, (_, n) => <Card key={n}><TextField label={'Field ' + n} /><Checkbox /><Button>Save</Button></Card>));`,
    `${FORM}<div id=root></div>`,
  ),
  '5,000 rows': site.page(table(5000)),
  '50,000 rows': site.page(table(50_000)),
  '30 frames': site.page(FORM + times(30, (n) => `<iframe src="${n % 3 ? inner : site.crossSite(inner)}"></iframe>`)),
  animated: site.page(
    `${FORM}<p id=clock></p><script>(function tick(now) { clock.textContent = now; clock.style.marginLeft = now % 300 + 'px'; requestAnimationFrame(tick) })(0)</script>`,
  ),
};

const CALLS = (url) => ({
  goto: { url },
  evaluate: { code: 'document.title' },
  click: { selector: '#count', timeoutMs: 60_000 },
  type: { selector: '#field', text: 'Ada Lovelace', timeoutMs: 60_000 },
  press: { key: 'ArrowLeft' },
  scroll: { dy: 200 },
  snapshot: {},
  read: {},
  screenshot: {},
  wait_for_selector: { selector: '#count' },
  console: {},
  network: {},
});

const kebab = (name) => name.replaceAll('_', '-').replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
const IN_BATCH = 5;
const ROUTES = {
  MCP: (tool, args) => agent.call(tool, args),
  batch: (tool, args) => agent.call('batch', { ops: Array(IN_BATCH).fill({ tool, args }) }),
  command: (tool, args) =>
    machine.ok([kebab(tool), ...Object.entries(args).map(([name, value]) => `--${kebab(name)}=${value}`)]),
};

test('tools', async () => {
  const scores = {};
  for (const [page, url] of Object.entries(PAGES).filter(([name]) => name.includes(process.env.ONLY ?? ''))) {
    for (const [route, run] of Object.entries(ROUTES).filter(([name]) => page === 'small' || name === 'MCP')) {
      const score = {};
      scores[page === 'small' ? `small: ${route}` : page] = score;
      for (const [tool, args] of Object.entries(CALLS(url))) {
        const median = medianMs(page === 'small' ? 15 : 3, () => run(tool, args));
        score[tool] = await median.then(
          (ms) => ms / (route === 'batch' ? IN_BATCH : 1),
          ({ message }) => message.match(/\[\w+\]/)?.[0] ?? message,
        );
      }
    }
  }
  report(scores);
});
