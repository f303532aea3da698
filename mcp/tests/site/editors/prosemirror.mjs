import { baseKeymap, toggleMark } from 'prosemirror-commands';
import { history, undo } from 'prosemirror-history';
import { keymap } from 'prosemirror-keymap';
import { DOMParser, Schema } from 'prosemirror-model';
import { schema as basic } from 'prosemirror-schema-basic';
import { addListNodes } from 'prosemirror-schema-list';
import { EditorState } from 'prosemirror-state';
import { tableEditing, tableNodes } from 'prosemirror-tables';
import { EditorView } from 'prosemirror-view';
import { changed, expose } from './shell.mjs';

const mark = (...tags) => ({ parseDOM: tags.map((tag) => ({ tag })), toDOM: () => [tags[0], 0] });
const schema = new Schema({
  nodes: addListNodes(basic.spec.nodes, 'paragraph block*', 'block').append(
    tableNodes({ tableGroup: 'block', cellContent: 'block+' }),
  ),
  marks: basic.spec.marks.append({ underline: mark('u'), strike: mark('s', 'del', 'strike') }),
});
const { strong, em, underline } = schema.marks;
const keys = { 'Mod-z': undo, 'Mod-b': toggleMark(strong), 'Mod-i': toggleMark(em), 'Mod-u': toggleMark(underline) };

function stateOf(html) {
  const doc = DOMParser.fromSchema(schema).parse(Object.assign(document.createElement('div'), { innerHTML: html }));
  return EditorState.create({ doc, plugins: [history(), keymap(keys), keymap(baseKeymap), tableEditing()] });
}

const view = new EditorView(document.querySelector('#editor'), {
  state: stateOf(''),
  dispatchTransaction(transaction) {
    view.updateState(view.state.apply(transaction));
    if (transaction.docChanged) changed();
  },
});
view.dom.style.whiteSpace = 'pre-wrap';

function runOf({ type, text = '\n', marks }) {
  const { strong, em, link, ...rest } = Object.fromEntries(marks.map((mark) => [mark.type.name, mark]));
  return { ...rest, text, image: type.name === 'image', bold: strong, italic: em, href: link?.attrs.href };
}

const KINDS = { list_item: 'li', table_cell: 'td', table_header: 'td', blockquote: 'quote' };

expose({
  load: (html) => view.updateState(stateOf(html)),
  lock: (locked) => view.setProps({ editable: () => !locked }),
  selected: () => view.state.doc.textBetween(view.state.selection.from, view.state.selection.to),
  lines() {
    const lines = [];
    view.state.doc.descendants((node, _, parent) => {
      const own = node.type.name === 'code_block' ? 'pre' : node.attrs.level && `h${node.attrs.level}`;
      if (node.isTextblock) lines.push({ kind: own ?? KINDS[parent.type.name] ?? 'p', runs: node.children.map(runOf) });
    });
    return lines;
  },
});
