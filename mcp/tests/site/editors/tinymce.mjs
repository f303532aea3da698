import { changed, expose } from './shell.mjs';

const MARKS = {
  bold: 'b, strong',
  italic: 'i, em',
  underline: 'u, [style*=underline]',
  strike: 's, [style*=line-through]',
};
const BLOCKS = 'p, h1, h2, h3, li, td, th, pre';

function runsOf(node) {
  if (node.localName === 'img') return [{ image: true }];
  if (node.localName === 'br') return [{ text: '\n' }];
  if (node instanceof Element) return node.matches('ul, ol') ? [] : [...node.childNodes].flatMap(runsOf);
  const marks = Object.entries(MARKS).map(([mark, selector]) => [mark, node.parentElement.closest(selector)]);
  return [
    { ...Object.fromEntries(marks), text: node.data, href: node.parentElement.closest('a')?.getAttribute('href') },
  ];
}

function lineOf(block) {
  const outer = block.closest('td, th') ? 'td' : block.closest('li') ? 'li' : block.closest('blockquote') && 'quote';
  // It pads an empty block with a no-break space.
  return { kind: outer || block.localName, runs: block.textContent === '\u00a0' ? [] : runsOf(block) };
}

const options = { selector: '#editor', license_key: 'gpl', base_url: '/tinymce', plugins: 'table lists link' };
window.ready = window.tinymce.init({ ...options, menubar: false, indent: false }).then(([editor]) => {
  editor.on('change', changed);
  expose({
    load(html) {
      editor.setContent(html);
      editor.undoManager.reset();
    },
    lock: (locked) => editor.mode.set(locked ? 'readonly' : 'design'),
    selected: () => editor.selection.getContent({ format: 'text' }),
    // Its model is what it would save.
    lines() {
      const saved = new DOMParser().parseFromString(editor.getContent() || '<p></p>', 'text/html');
      return [...saved.querySelectorAll(BLOCKS)].filter((block) => !block.querySelector(':scope > p')).map(lineOf);
    },
  });
});
