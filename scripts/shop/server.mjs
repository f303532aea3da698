// The demo's shop, on a free loopback port.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import { json } from 'node:stream/consumers';

const FILES = new Map([
  ['/', ['index.html', 'text/html']],
  ['/shop.css', ['shop.css', 'text/css']],
  ['/shop.js', ['shop.js', 'text/javascript']],
]);

/** `orders` holds what the shop really received: { name, email, delivery, gift, items: { tea: quantity } }. */
export async function startShop() {
  const orders = [];
  const server = http.createServer(async (request, response) => {
    const path = request.url.split('?')[0];
    if (request.method === 'POST' && path === '/orders') {
      const order = await json(request).catch(() => null);
      return order ? response.end(String(1000 + orders.push(order))) : response.writeHead(400).end();
    }
    if (!FILES.has(path)) return response.writeHead(404).end();
    const [file, type] = FILES.get(path);
    response
      .writeHead(200, { 'content-type': `${type}; charset=utf-8` })
      .end(readFileSync(new URL(file, import.meta.url)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${server.address().port}/`, orders, close };
}
