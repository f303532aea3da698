import Quill from 'quill';
import css from 'quill/dist/quill.core.css';
import { changed, expose } from './shell.mjs';

document.head.append(Object.assign(document.createElement('style'), { textContent: `${css} #editor{height:auto}` }));
const quill = new Quill('#editor', { modules: { table: true } });
quill.on('text-change', changed);

const KINDS = { list: 'li', table: 'td', blockquote: 'quote', 'code-block': 'pre' };

expose({
  load(html) {
    quill.setContents(quill.clipboard.convert({ html: `${html}<p><br></p>` }));
    quill.history.clear();
  },
  lock: (locked) => quill.enable(!locked),
  selected: () => quill.getText(quill.getSelection(true)),
  lines() {
    const lines = [];
    quill.getContents().eachLine(({ ops }, format) => {
      const kind = format.header
        ? `h${format.header}`
        : (KINDS[Object.keys(KINDS).find((name) => format[name])] ?? 'p');
      const runs = ops.map(({ insert, attributes }) => ({
        ...attributes,
        text: insert,
        image: insert.image,
        href: attributes?.link,
      }));
      lines.push({ kind, runs });
    });
    return lines;
  },
});
