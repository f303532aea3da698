// Pages of the kinds that make tools slow. Each starts with the same small form.
import { readPages } from './pages.mjs';

const times = (count, item) => Array.from({ length: count }, (_, index) => item(index)).join('');
const FORM = `<input id=field aria-label=Note><button id=count onclick="out.value++">Count</button><output id=out>0</output>
  <input id=file type=file hidden><button id=ask onclick="confirm('Sure?')">Ask</button>`;
const table = (rows) =>
  `${FORM}<table>${times(rows, (n) => `<tr><td>Part ${n}<td>${n * 7} left<td><button>Edit</button>`)}</table>`;
export async function hardPages(site) {
  const inner = site.page('<p>An advert <a href=#>More</a>');
  const [, largestReal] = readPages().toSorted((a, b) => b[1].length - a[1].length)[0];

  return {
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
}
