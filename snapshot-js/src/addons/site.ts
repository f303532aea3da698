// What the site tool needs of the page script itself. Plugins run elsewhere: see entries/site-host.ts.

import { type Host, refFor } from '../core.ts';
import { runPageTool } from '../plugins/webmcp.ts';

export default { runPageTool, refOfElement: (_: unknown, host: Host, element: Element) => refFor(element, host) };
