import { createEmptyHistoryState, registerHistory } from '@lexical/history';
import { $generateNodesFromDOM } from '@lexical/html';
import { LinkNode } from '@lexical/link';
import { ListItemNode, ListNode, registerList } from '@lexical/list';
import { HeadingNode, QuoteNode, registerRichText } from '@lexical/rich-text';
import * as table from '@lexical/table';
import { $getRoot, $getSelection, $setSelection, createEditor, DecoratorNode } from 'lexical';
import { changed, expose } from './shell.mjs';

/** Lexical leaves images to the application. */
class ImageNode extends DecoratorNode {
  static getType = () => 'image';
  static clone = (node) => new ImageNode(node.image, node.__key);
  static importJSON = ({ image }) => new ImageNode(image);
  static importDOM = () => ({
    img: () => ({ conversion: ({ src, alt }) => ({ node: new ImageNode({ src, alt }) }), priority: 0 }),
  });
  constructor(image = {}, key = undefined) {
    super(key);
    this.image = image;
  }
  exportJSON = () => ({ type: 'image', version: 1, image: this.image });
  updateDOM = () => false;
  decorate = () => null;
  createDOM() {
    const holder = document.createElement('span');
    holder.append(Object.assign(new Image(), this.image));
    return holder;
  }
}

const css =
  '.b{font-weight:700}.i{font-style:italic}.u{text-decoration:underline}.s{text-decoration:line-through}.us{text-decoration:underline line-through}';
document.head.append(Object.assign(document.createElement('style'), { textContent: css }));
const { TableNode, TableRowNode, TableCellNode } = table;
const editor = createEditor({
  nodes: [HeadingNode, QuoteNode, LinkNode, ListNode, ListItemNode, TableNode, TableRowNode, TableCellNode, ImageNode],
  theme: { text: { bold: 'b', italic: 'i', underline: 'u', strikethrough: 's', underlineStrikethrough: 'us' } },
  onError: console.error,
});
const root = document.querySelector('#editor');
const history = createEmptyHistoryState();
root.contentEditable = 'true';
editor.setRootElement(root);
registerRichText(editor);
registerList(editor);
registerHistory(editor, history, 300);
table.registerTablePlugin(editor);
table.registerTableSelectionObserver(editor);
editor.registerUpdateListener(({ dirtyElements }) => dirtyElements.size > 0 && changed());

const KINDS = { listitem: 'li', tablecell: 'td', quote: 'quote' };

function runsOf({ type, children, url, text = '\n', format, image }, href) {
  if (type === 'link') return children.flatMap((child) => runsOf(child, url));
  return [{ text, href, image, bold: format & 1, italic: format & 2, strike: format & 4, underline: format & 8 }];
}

function linesOf(node, parent) {
  const holdsBlocks = node.children.some(({ type, children }) => children && type !== 'link');
  if (holdsBlocks) return node.children.flatMap((child) => linesOf(child, node));
  const kind = node.type === 'heading' ? node.tag : (KINDS[node.type] ?? KINDS[parent?.type] ?? 'p');
  return [{ kind, runs: node.children.flatMap((child) => runsOf(child)) }];
}

expose({
  load(html) {
    const fill = () => {
      $setSelection(null);
      const nodes = $generateNodesFromDOM(editor, new DOMParser().parseFromString(html, 'text/html'));
      $getRoot().clear().splice(0, 0, nodes);
    };
    editor.update(fill, { discrete: true });
    Object.assign(history, { undoStack: [], current: { editor, editorState: editor.getEditorState() } });
  },
  lock(locked) {
    editor.setEditable(!locked);
    root.contentEditable = String(!locked);
  },
  selected: () => editor.read(() => $getSelection().getTextContent()),
  lines: () => linesOf(editor.getEditorState().toJSON().root),
});
