// A loopback web site. Its pages call hit(name) to report what happened to them, so no test takes the product's word.
import { once } from 'node:events';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { onEnd } from './cleanup.mjs';
import { until } from './until.mjs';

const HIT = `<script>{const send=fetch.bind(window);window.hit=n=>send('/hit',{method:'POST',body:String(n),keepalive:true}).then(r=>r.text())}</script>`;

/** Bundles a JS or JSX module against the repository's packages. */
export async function bundle(source) {
  const { outputFiles } = await build({
    stdin: { contents: source, loader: 'jsx', resolveDir: fileURLToPath(new URL('.', import.meta.url)) },
    bundle: true,
    write: false,
    jsx: 'automatic',
    loader: { '.css': 'text' },
    define: { 'process.env.NODE_ENV': '"production"' },
    logLevel: 'silent',
  });
  return outputFiles[0].text;
}

/** Besides what a test adds, `/slow?ms=N` answers "ok" after N ms. */
export async function startSite() {
  const routes = new Map();
  const server = http.createServer(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const body = Buffer.concat(await request.toArray().catch(() => []));
    if (url.pathname === '/hit') {
      site.hits.push(String(body));
      return response.end();
    }
    site.requests.push({ method: request.method, path: url.pathname, url, headers: request.headers, body });
    const route = routes.get(url.pathname);
    if (route) route(request, response, { url, body });
    else response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  let unnamed = 0;

  const site = {
    port,
    origin: `http://127.0.0.1:${port}`,
    /** What pages reported, in order of arrival. */
    hits: [],
    /** Every other request: { method, path, url, headers, body }. */
    requests: [],

    /** Answers `path` with handler(request, response, { url, body }). Like the next three, it returns the URL. */
    route(path, handler) {
      routes.set(path, handler);
      return site.origin + path;
    },

    /** Serves exactly these bytes, as HTML unless `headers` say otherwise. */
    raw: (path, content, headers = {}) =>
      site.route(path, (_, response) =>
        response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(content),
      ),

    /** page(body) or page(path, body, headers?): a document that has hit(), titled "Test" unless `body` starts with a title. */
    page(...args) {
      const [path, body, headers] = args.length === 1 ? [`/page-${++unnamed}`, ...args] : args;
      const title = body.startsWith('<title>') ? '' : '<title>Test</title>';
      return site.raw(path, `<!doctype html><html lang=en>${title}${HIT}<body>${body}`, headers);
    },

    /** A page that runs a JS or JSX module, which may import packages. */
    async app(source, body = '<div id=root></div>') {
      const path = `/app-${++unnamed}`;
      site.raw(`${path}.js`, await bundle(source), { 'content-type': 'text/javascript; charset=utf-8' });
      return site.page(path, `${body}<script src="${path}.js"></script>`);
    },

    /** The same URL on another site, so in another process. `localhost` is allowed by default; `shop.test` is not. */
    crossSite: (url, host = 'localhost') => url.replace('127.0.0.1', host),

    /** Waits for a hit that equals a string or matches a RegExp, and returns it. Throws if none comes. */
    async saw(wanted, timeoutMs = 10_000) {
      const find = () => site.hits.find((hit) => (wanted instanceof RegExp ? wanted.test(hit) : hit === wanted));
      await until('a hit', () => find() !== undefined, timeoutMs).catch(() => {
        throw new Error(`no page reported ${wanted}, only ${JSON.stringify(site.hits.slice(-20))}`);
      });
      return find();
    },

    count: (name) => site.hits.filter((hit) => hit === name).length,

    close: onEnd(() => {
      server.close();
      server.closeAllConnections();
    }),
  };
  site.route('/slow', async (_, response, { url }) => {
    await sleep(Number(url.searchParams.get('ms')), null, { ref: false });
    response.end('ok');
  });
  return site;
}
