// Times edits of a long document in each editor.   bench/run documents [PAGES] [--ring]
// Chrome takes long to paint its default focus ring around a long document. Applications turn it off; --ring keeps it.
import { EDITORS, startEditors } from '../mcp/tests/site/stage.mjs';

const pages = Number(process.argv[2]) || 100;
const { openEditor, load, act, ask } = await startEditors();

/** Ten paragraphs of fifty words. */
function page(number) {
  const words = 'one two three four five six seven eight '.repeat(3);
  const paragraph = (_, line) => `<p>${words}<strong>mark ${number}.${line};</strong> ${words.trim()}</p>`;
  return `<h2>Page ${number}!</h2>${Array.from({ length: 10 }, paragraph).join('')}`;
}

async function timed(action, args) {
  const start = performance.now();
  await act(action, args, { timeoutMs: 50_000 });
  return Math.round(performance.now() - start);
}

for (const name of EDITORS) {
  await openEditor(name);
  if (!process.argv.includes('--ring'))
    await ask('document.querySelector("[contenteditable]")?.style.setProperty("outline", "none"); return 0');
  await load(Array.from({ length: pages }, (_, number) => page(number)).join(''));
  const times = [];
  for (let line = 0; line < 7; line++) {
    times.push(await timed('replace', { find: `mark ${pages >> 1}.${line};`, text: 'changed' }));
  }
  const seven = await timed('replace', { find: 'changed', text: 'done', expectedMatchCount: 7 });
  const inModel = await ask('model().filter((line) => line.includes("<b>done</b>")).length');
  if (inModel !== 7) throw new Error(`${name}'s model has ${inModel} of the 7 edits`);
  const [first] = times;
  console.log(`${name}: first ${first} ms, median ${times.sort((a, b) => a - b)[3]} ms, 7 at once ${seven} ms`);
}
process.exit();
