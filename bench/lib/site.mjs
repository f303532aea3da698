// A loopback web site. Pages report what really happened to them with hit(name),
// so no check relies on a contestant's own word.
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

const HIT = `<script>{const send=fetch.bind(window);window.hit=n=>send('/hit?n='+encodeURIComponent(n),{keepalive:true}).then(r=>r.text())}</script>`;
const LOCAL_ONLY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob: http://localhost:* http://127.0.0.1:*";

export async function startSite() {
  const pages = new Map();
  const hits = [];
  const server = http.createServer(async (request, response) => {
    const url = new URL(request.url, 'http://site');
    if (url.pathname === '/hit') {
      hits.push(url.searchParams.get('n'));
      return response.end();
    }
    if (url.pathname === '/slow') {
      await sleep(Number(url.searchParams.get('ms')), null, { ref: false });
      return response.end('ok');
    }
    const page = pages.get(url.pathname);
    response.writeHead(page ? 200 : 404, {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': page?.csp ?? LOCAL_ONLY,
    });
    response.end(page?.html);
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  const { port } = server.address();
  const raw = (path, html, csp) => {
    pages.set(path, { html, csp });
    return `http://127.0.0.1:${port}${path}`;
  };
  return {
    port,
    hits,
    raw,
    page: (path, body, csp) => raw(path, `<!doctype html><title>Test</title>${HIT}<body>${body}`, csp),
    /** The same page under another site name, so that Chrome gives it its own process. */
    crossSite: (url) => url.replace('127.0.0.1', 'localhost'),
    async saw(name, ms = 1500) {
      for (const end = Date.now() + ms; Date.now() < end && !hits.includes(name); ) await sleep(5);
      return hits.includes(name);
    },
    close: () => server.close().closeAllConnections(),
  };
}
