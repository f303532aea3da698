// Each document action against each editor. The editor's own model is the judge.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { before, beforeEach, describe, test } from 'node:test';
import { EDITORS, PIXEL, startEditors } from './stage.mjs';

const { agent, site, machine, openEditor, load, model, act, refused, ask } = await startEditors();

const HTML = `<h1>Plan</h1><p>The red fox and the <strong>red hen</strong> met.</p><h2>Costs</h2>\
<table><tbody><tr><td>Item</td><td>Price</td></tr><tr><td>Tea</td><td></td></tr></tbody></table>\
<ul><li>One</li><li>Two</li></ul><p>See <a href="https://a.test/">the site</a> now.</p>`;
const LINES = [
  'h1: Plan',
  'p: The red fox and the <b>red hen</b> met.',
  'h2: Costs',
  ...['Item', 'Price', 'Tea', ''].map((cell) => `td: ${cell}`),
  'li: One',
  'li: Two',
  'p: See [the site](https://a.test/) now.',
];
const TEXT = 'Plan\nThe red fox and the red hen met.\nCosts\nItem\nPrice\nTea\n\nOne\nTwo\nSee the site now.';
const withLine = (index, ...lines) => LINES.toSpliced(index, 1, ...lines);
const fox = (line) => withLine(1, `p: The red ${line} and the <b>red hen</b> met.`);

/** Each is [title, action, args, the model afterwards]. */
const EDITS = [
  ['a phrase', 'replace', { find: 'fox', text: 'wölf 🐺 <b>' }, fox('wölf 🐺 <b>')],
  [
    'all',
    'replace',
    { find: 'red', text: 'grey', expectedMatchCount: 2 },
    withLine(1, 'p: The grey fox and the <b>grey hen</b> met.'),
  ],
  [
    'by nothing',
    'replace',
    { find: 'red ', text: '', occurrence: 2 },
    withLine(1, 'p: The red fox and the <b>hen</b> met.'),
  ],
  ['a whole heading', 'replace', { find: 'Costs', text: 'Fees' }, withLine(2, 'h2: Fees')],
  [
    'by lines',
    'replace',
    { find: 'fox', text: 'a\r\n\r\nb' },
    withLine(1, 'p: The red a', 'p: ', 'p: b and the <b>red hen</b> met.'),
  ],
  ['at the start', 'insert', { at: 'start', text: 'My ' }, withLine(0, 'h1: My Plan')],
  ['at the end', 'insert', { at: 'end', text: '\nBye' }, [...LINES, 'p: Bye']],
  ['after an anchor', 'insert', { after: 'fox', text: ' cub' }, fox('fox cub')],
  ['before an anchor', 'insert', { before: 'Two', text: 'Number ' }, withLine(8, 'li: Number Two')],
  [
    'blocks',
    'insert',
    { at: 'end', html: '<h2>More</h2><p>An <em>end</em></p>' },
    [...LINES, 'h2: More', 'p: An <i>end</i>'],
  ],
  ['offsets', 'replace_range', { start: 13, end: 16, text: 'cat', expectedText: 'fox' }, fox('cat')],
  ['a paragraph', 'delete_range', { start: 5, end: 38, expectedText: TEXT.slice(5, 38) }, withLine(1)],
  ['a heading', 'delete_range', { start: 0, end: 5, expectedText: 'Plan\n' }, withLine(0)],
  [
    'a break',
    'replace',
    { find: 'n\n', text: '' },
    LINES.toSpliced(0, 2, 'h1: PlaThe red fox and the <b>red hen</b> met.'),
  ],
  ['a list item', 'replace', { find: 'Two\n', text: '' }, withLine(8)],
  ['the item after a table', 'replace', { find: 'One\n', text: '' }, withLine(7)],
  ["a link's words", 'replace', { find: 'site', text: 'page' }, withLine(9, 'p: See [the page](https://a.test/) now.')],
  ['in a list', 'insert', { after: 'One', text: '\nMore' }, withLine(7, 'li: One', 'li: More')],
  ['in a cell', 'insert', { after: 'Tea', html: ' <em>hot</em>' }, /td: Tea ?<i>hot/],
  ['blocks first', 'insert', { at: 'start', html: '<p>Draft</p>' }, ['p: Draft', ...LINES]],
  ['lines first', 'insert', { at: 'start', text: 'A\n\nB\n' }, /^\w+: A\n\w+: \n\w+: B\nh1: Plan\np: The red/],
  ['a blank line', 'insert', { before: 'Costs', text: '\n' }, /met\.\n\w+: \nh2: Costs/],
  [
    'blocks between',
    'insert',
    { before: 'Costs', html: '<p>A</p><ul><li>B</li></ul>' },
    LINES.toSpliced(2, 0, 'p: A', 'li: B'),
  ],
  ['a whole link', 'replace', { find: 'the site', text: 'this' }, withLine(9, 'p: See [this](https://a.test/) now.')],
  ['paragraphs', 'set', { html: '<p>A\nB</p>\n<p>C</p>' }, ['p: A B', 'p: C']],
  ['text', 'set', { text: 'One  <two>\n\nThree' }, ['p: One  <two>', 'p: ', 'p: Three']],
  ['nothing', 'set', { text: '' }, /^\w+: $/],
  [
    'HTML',
    'set',
    { html: '<h2>A</h2><script>hit("ran")</script><p onclick="hit(1)">B <b>c</b></p><ol><li>D</li></ol>' },
    ['h2: A', 'p: B <b>c</b>', 'li: D'],
  ],
  ...['bold', 'italic', 'underline', 'strike'].map((style) => [
    style,
    'format',
    { style, find: 'fox' },
    fox(`<${style[0]}>fox</${style[0]}>`),
  ]),
  [
    'off',
    'format',
    { style: 'bold', on: false, find: 'the red hen' },
    withLine(1, 'p: The red fox and the red hen met.'),
  ],
  ['partly on', 'format', { style: 'bold', find: 'hen met' }, /<b>red hen(<\/b> <b>| )met<\/b>\./],
  ['a full cell', 'set_cell', { row: 2, column: 1, text: 'Milk' }, withLine(5, 'td: Milk')],
  ['an empty cell', 'set_cell', { row: 2, column: 2, text: '3.50' }, withLine(6, 'td: 3.50')],
  ['emptying', 'set_cell', { row: 1, column: 2, text: '' }, withLine(4, 'td: ')],
  ['on words', 'add_link', { find: 'fox', url: 'b.test/x?a=1&b' }, fox('[fox](https://b.test/x?a=1&b)')],
  [
    'its address',
    'change_link',
    { link: 1, url: 'https://c.test/' },
    withLine(9, 'p: See [the site](https://c.test/) now.'),
  ],
  ['by its words', 'remove_link', { find: 'site' }, withLine(9, 'p: See the site now.')],
];

const MARKDOWN = `# Trip

Some **bold**, *slanted* and ~~struck~~ words, and [a link](https://a.test/).

- Tent
  - Pegs
- Stove

1. Go

| Day | Place |
| --- | ----- |
| Mon | Lake  |

![A dot](IMAGE)

The end
`;

for (const name of EDITORS) {
  describe(name, () => {
    before(() => openEditor(name));
    beforeEach(() => load(HTML));

    test('open, state, info, read, outline, find, tables, read_table, links', async () => {
      assert.deepEqual(await model(), LINES);
      assert.match(await act('open'), new RegExp(`^${name}, editing, ${TEXT.length} characters`));
      assert.equal(await act('read'), `${TEXT}\n[0-85 of 85.]`);
      assert.equal(await act('read', { start: 5, maxChars: 11 }), 'The red fox\n[5-16 of 85. Go on with start=16.]');
      assert.match(await act('read', { format: 'markdown' }), /^# Plan\n\nThe red fox and the \*\*red hen\*\* met\./);
      assert.equal(await act('outline'), '0 # Plan\n38 ## Costs');
      const found = await act('find', { find: 'RED', ignoreCase: true, context: 4 });
      assert.equal(found, '2 occurrences.\n1. 9-12 "The «red» fox"\n2. 25-28 "the «red» hen"');
      assert.equal(await act('tables'), '1. 2 rows, 2 columns: "Item", "Price"');
      assert.equal(await act('read_table'), '1. ["Item","Price"]\n2. ["Tea",""]');
      assert.equal(await act('links'), '1. 72-80 "the site" "https://a.test/"');
      const { words, headings, tables, links } = JSON.parse(await act('info'));
      assert.deepEqual([words, headings, tables, links], [19, 2, 1, 1]);
      await ask('lock(true); return 0');
      assert.match(await act('state'), /read-only/);
      await refused('NOT_ACTIONABLE', 'replace', { find: 'fox', text: 'cat' });
    });

    for (const [title, action, args, wanted] of EDITS) {
      test(`${action}: ${title}, and undo`, async () => {
        assert.doesNotMatch(await act(action, args), /not keep|not all kept|changed/);
        if (wanted instanceof RegExp) assert.match((await model()).join('\n'), wanted);
        else assert.deepEqual(await model(), wanted);
        // An action is several inputs, and each may be a step of the history.
        for (let steps = 0; steps < 10 && String(await model()) !== String(LINES); steps++) {
          await agent.call('press', { key: 'Mod+z' });
        }
        assert.deepEqual(await model(), LINES);
      });
    }

    test('set: a document that is only a table', async () => {
      await load('<table><tbody><tr><td>A</td><td>B</td></tr></tbody></table>');
      if (/Quill|Lexical/.test(name)) await refused('NOT_ACTIONABLE', 'set', { html: '<p>C</p>' });
      else await act('set', { html: '<p>C</p>' });
      const wanted = /Quill|Lexical/.test(name) ? ['td: A', 'td: B'] : ['p: C'];
      assert.deepEqual(
        (await model()).filter((line) => line !== 'p: '),
        wanted,
      );
    });

    test('set: nothing is left of the old kinds and formats', async () => {
      for (const old of [
        '<ul><li>A</li><li>B</li></ul>',
        '<h1><em>A</em></h1>',
        '<blockquote>A</blockquote><h2>B</h2>',
      ]) {
        for (const text of ['C', 'C\nD']) {
          await load(old);
          await act('set', { text });
          assert.deepEqual([old, ...(await model())], [old, ...text.split('\n').map((line) => `p: ${line}`)]);
        }
      }
    });

    test('an ambiguous match changes nothing', async () => {
      assert.match(await refused('AMBIGUOUS', 'replace', { find: 'red', text: 'x' }), /2\. 25-28/);
      await refused('AMBIGUOUS', 'replace', { find: 'red', text: 'x', all: true, expectedMatchCount: 3 });
      await refused('AMBIGUOUS', 'insert', { after: 'red', text: 'x' });
      await refused('BAD_ARGUMENT', 'replace', { find: 'Item\nPrice', text: 'x' });
      assert.deepEqual(await model(), LINES);
    });

    test('add_comment, comments, resolve_comment', async () => {
      await act('add_comment', { find: 'red fox', text: 'Which one?' });
      assert.equal(await act('comments'), '1. "Which one?"');
      await act('resolve_comment', { comment: 1 });
      assert.deepEqual(await ask('comments'), [{ on: 'red fox', text: 'Which one?', resolved: true }]);
      assert.deepEqual(await model(), LINES);
    });

    test('import_markdown, export_markdown', async () => {
      mkdirSync(join(machine.cwd, 'notes/my pics'), { recursive: true });
      writeFileSync(join(machine.cwd, 'notes/my pics/a dot.png'), PIXEL);
      const saved = `\ufeff---\ntitle: Trip\n---\n${MARKDOWN.replace('IMAGE', 'my pics/a dot.png')}`;
      writeFileSync(join(machine.cwd, 'notes/trip.md'), saved.replaceAll('\n', '\r\n'));
      assert.doesNotMatch(await act('import_markdown', { path: 'notes/trip.md' }), /not keep/);
      const lines = await model();
      assert.deepEqual(
        lines.map((line) => line.replace(/^td: <b>(.*)<\/b>/, 'td: $1')),
        [
          'h1: Trip',
          'p: Some <b>bold</b>, <i>slanted</i> and <s>struck</s> words, and [a link](https://a.test/).',
          ...['Tent', 'Pegs', 'Stove', 'Go'].map((item) => `li: ${item}`),
          ...['Day', 'Place', 'Mon', 'Lake'].map((cell) => `td: ${cell}`),
          'p: (image)',
          'p: The end',
        ],
      );
      const [, path] = /^Wrote (.*), with 1 image/.exec(await act('export_markdown', { path: `${name}.md` }));
      const exported = readFileSync(path, 'utf8');
      const [image] = /images\/\w+\.png/.exec(exported);
      assert.equal(exported.replace(image, 'IMAGE'), MARKDOWN);
      assert.deepEqual(readFileSync(join(dirname(path), image)), PIXEL);
      await act('import_markdown', { path });
      assert.deepEqual(await model(), lines);
    });

    test('wait_for_save, close', async () => {
      await act('replace', { find: 'Plan', text: `${name} one` });
      await act('wait_for_save');
      assert(site.hits.some((hit) => hit.startsWith(`saved h1: ${name} one`)));
      await act('replace', { find: `${name} one`, text: `${name} two` });
      assert.match(await act('close'), /^Closed page/);
      assert(site.hits.some((hit) => hit.startsWith(`saved h1: ${name} two`)));
    });
  });
}
