// The page script. Installed once per document, in a world that the page's own code cannot reach.
import { actionMethods } from '../actions/index.ts';
import { converse } from '../conversation.ts';
import { fieldMethods } from '../fields/index.ts';
import { snapshotMethods } from '../snapshot/index.ts';

Object.assign(globalThis, { devBrowser: converse({ ...snapshotMethods, ...actionMethods, ...fieldMethods }) });

export default undefined;
