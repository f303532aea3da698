// What the tools ask of the extension itself. The relay passes these on unread, and only for clients that hold the key.
import { ask, leave, withdraw } from './ask/questions.ts';
import { pageClosed } from './link/faults.ts';
import type { Calls } from './link/protocol.ts';
import { reportProxy } from './proxy/report.ts';

export function performOwn({ tab, app, request }: Calls['own']): unknown {
  switch (request.op) {
    case 'ask':
      if (tab === undefined) throw pageClosed();
      return ask(tab, app, request);
    case 'leave':
      return leave(request.id);
    case 'withdraw':
      return { stood: withdraw(request.id) };
    case 'proxy':
      return reportProxy();
  }
}
