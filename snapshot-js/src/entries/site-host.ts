// Evaluated in a plugin's own world for each of its actions.
import { Run } from '../plugins/run.ts';

export default new Run();
