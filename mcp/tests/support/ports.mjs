import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';

/** A free port below the range that the OS hands out, so that no other socket takes it while a relay is down. */
export async function freePort() {
  for (;;) {
    const port = randomInt(20_000, 32_000);
    const server = net.createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
    } catch (error) {
      if (error.code === 'EADDRINUSE') continue;
      throw error;
    }
    await new Promise((closed) => server.close(closed));
    return port;
  }
}
