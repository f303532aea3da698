// The document plugin's actions, under the names that plugin.json gives them.

import type { Page } from '../page.ts';
import { addComment, comments, resolveComment } from './comments.ts';
import { Editor } from './editor.ts';
import { addLink, changeLink, format, links, removeLink } from './formats.ts';
import { exportMarkdown, find, info, outline, read, state } from './reading.ts';
import { close, followSaving, waitForSave } from './saving.ts';
import { type Offsets, remember } from './search.ts';
import { readTable, setCell, tables } from './tables.ts';
import { importMarkdown, insert, replace, replaceRange, set } from './writing.ts';

const onEditor =
  <Args>(action: (editor: Editor, args: Args) => unknown) =>
  async (args: Args, page: Page) => {
    const editor = new Editor(page);
    followSaving(editor.root);
    const reply = await action(editor, args);
    await editor.finish();
    remember(editor.content);
    const isCaveatDue = typeof reply === 'string' && editor.isPartial;
    return isCaveatDue ? `${reply}\n[Only the rendered part of the document is seen.]` : reply;
  };

const open = async (editor: Editor) => `${state(editor)}\n${await read(editor, { maxChars: 1500 })}`;

export const documentActions = {
  open: onEditor(open),
  state: onEditor(state),
  info: onEditor(info),
  read: onEditor(read),
  outline: onEditor(outline),
  find: onEditor(find),
  replace: onEditor(replace),
  insert: onEditor(insert),
  replace_range: onEditor(replaceRange),
  delete_range: onEditor((editor, offsets: Offsets) => replaceRange(editor, { ...offsets, text: '' })),
  set: onEditor(set),
  format: onEditor(format),
  tables: onEditor(tables),
  read_table: onEditor(readTable),
  set_cell: onEditor(setCell),
  links: onEditor(links),
  add_link: onEditor(addLink),
  change_link: onEditor(changeLink),
  remove_link: onEditor(removeLink),
  comments: onEditor(comments),
  add_comment: onEditor(addComment),
  resolve_comment: onEditor(resolveComment),
  import_markdown: onEditor(importMarkdown),
  export_markdown: onEditor(exportMarkdown),
  wait_for_save: waitForSave,
  close,
};
