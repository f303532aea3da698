// The script of the built-in document plugin. It is loaded as any plugin's is.
import { documentActions } from '../plugins/document/index.ts';

declare const actions: object;

export default Object.assign(actions, documentActions);
