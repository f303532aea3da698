// The page script. It is `devBrowser` in each document, in a world that the page's own code cannot reach.
import { actionMethods } from '../actions/index.ts';
import { authMethods } from '../auth/index.ts';
import { converse } from '../conversation.ts';
import * as core from '../core.ts';
import { fieldMethods } from '../fields/index.ts';
import { snapshotMethods } from '../snapshot/index.ts';

const entries = converse({ start() {}, ...snapshotMethods, ...actionMethods, ...fieldMethods, ...authMethods });

export default { ...entries, core };
