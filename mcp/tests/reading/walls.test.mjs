import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { BINARY, onEnd, startAll, until } from '../support/index.mjs';

const { agent, site, machine } = await startAll({ args: ['--tools', 'all'] });
const LOGIN =
  '<form><input name=user aria-label=User><input type=password aria-label=Password><button>Go</button></form>';
const ARTICLE = `<p>${'Plenty of words to read. '.repeat(100)}</p>`;

const WALLS = {
  'a bare form': LOGIN,
  'a first step': '<h1>Sign in</h1><input type=email><button>Next</button><a href=/x>Sign in with a passkey</a>',
  'a second step': '<h1>Log in</h1><input type=password autocomplete=new-password>',
  'a one-time code': '<h1>Two-factor authentication</h1><input autocomplete=one-time-code>',
  'buttons alone': '<h1>Sign in to Acme</h1><button>Continue with Google</button>',
  'a demand': '<p>Your session has expired.</p><a href=/in>Log in</a>',
  'a modal form': `${ARTICLE}<dialog id=d>${LOGIN}</dialog><script>d.showModal()</script>`,
  'a form in a shadow root': `<div><template shadowrootmode=open>${LOGIN}</template></div>`,
  'a form in a frame': `<iframe height=300 src="${site.crossSite(site.page(LOGIN))}"></iframe>`,
  'another language': '<h1>ログイン</h1><input type=password>',
  'sign-in beside sign-up': `${LOGIN}<form><input type=email><input type=password><input type=password></form>`,
};
const OPEN = {
  'a link': '<a href=/login>Sign in</a><h1>Welcome</h1>',
  'a change of password':
    '<input type=password name=old><input type=password name=new><input type=password name=again>',
  'one new password': '<h1>Change password</h1><input name=user><input type=password>',
  'a sign-up': '<h1>Create an account</h1><input type=email><input type=password><a href=/in>Sign in</a>',
  'a form in the header': `<header>${LOGIN}</header><p>${'Short news. '.repeat(20)}</p>`,
  'an article on logins': `<title>How to log in</title><h1>Login forms</h1>${ARTICLE}${LOGIN}`,
  'a hidden form': `<h1>Shop</h1><div hidden>${LOGIN}</div>`,
  'database settings': '<form><input name=host><input name=port><input name=user><input type=password></form>',
  'a newsletter': '<h1>News</h1><input type=email><button>Subscribe</button><a href=/in>Log in</a>',
};

for (const [isWall, pages] of [
  [true, WALLS],
  [false, OPEN],
]) {
  for (const [name, body] of Object.entries(pages)) {
    test(`${name} is ${isWall ? 'a' : 'no'} wall`, async () => {
      const reply = await agent.call('goto', { url: site.page(body) });
      const verdict = await agent.json('auth_check');
      assert.equal(verdict.isWall, isWall, JSON.stringify(verdict));
      assert.equal(reply.includes('Sign-in wall'), isWall, reply);
      assert(verdict.confidence >= 0.5 && verdict.confidence < 1 && (!isWall || verdict.signals.length > 1));
    });
  }
}

/** An app on one host whose login is on another. */
function guardedApp(name, loginScript = '') {
  const done = site.route(`/${name}/done`, (_, response) =>
    response.writeHead(302, { 'set-cookie': `${name}=1; Path=/`, location: site.page('<p>Home</p>') }).end(),
  );
  const login = site.crossSite(
    site.page(`/${name}/login`, LOGIN.replace('<form', `<form action="${done}"`) + loginScript),
  );
  return site.route(`/${name}`, ({ headers }, response) =>
    headers.cookie?.includes(`${name}=1`)
      ? response.setHeader('content-type', 'text/html').end('<h1>Payroll</h1>')
      : response.writeHead(302, { location: login }).end(),
  );
}

test('goto, fetch, actions and waits tell of a wall, or fail on it', async () => {
  const url = guardedApp('wiki');
  const failOnAuthWall = true;
  assert.match(await agent.call('fetch', { url }), /wiki\/login.*\nSign-in wall \(a password field/);
  await agent.refused('fetch', { url, failOnAuthWall }, 'AUTH_REQUIRED');
  await agent.refused('goto', { url, failOnAuthWall }, 'AUTH_REQUIRED');
  await agent.refused('wait_for_selector', { text: 'Payroll', timeoutMs: 200, failOnAuthWall }, 'AUTH_REQUIRED');
  await agent.refused('wait_for_selector', { text: 'Payroll', timeoutMs: 200 }, 'TIMEOUT');
  await agent.call('goto', { url: site.page(`<a href="${url}">Wiki</a>`) });
  assert.match(await agent.call('click', { name: 'Wiki' }), /Sign-in wall/);
  const { code, stderr } = await machine.run(['fetch', url, '--fail-on-auth-wall']);
  assert.notEqual(code, 0);
  assert.match(stderr, /AUTH_REQUIRED/);
  const api = site.route('/api', (_, response) =>
    response.writeHead(401, { 'content-type': 'application/json' }).end('{}'),
  );
  await agent.refused('fetch', { url: api, failOnAuthWall }, 'AUTH_REQUIRED');
});

test('on a terminal, fetch waits for the person and goes on', { skip: process.platform !== 'linux' }, async () => {
  let signIn;
  const person = new Promise((resolve) => {
    signIn = resolve;
  });
  site.route('/person', async (_, response) => response.end(await person));
  // The answer to a sound, which fetch does not wait for, stands in for the person.
  const url = guardedApp(
    'payroll',
    `<script>setTimeout(() => { new Audio('/person').onerror = () => document.forms[0].submit() }, 500)</script>`,
  );
  const env = { ...machine.env, BINARY, URL: url, TERM: 'xterm' };
  const terminal = spawn('script', ['-qec', '"$BINARY" fetch "$URL"', '/dev/null'], { env, cwd: machine.cwd });
  onEnd(() => terminal.kill());
  let shown = '';
  terminal.stdout.on('data', (text) => {
    shown += text;
  });
  await until('the notice', () => shown.includes('you to sign in'));
  signIn('');
  assert.deepEqual(await once(terminal, 'close'), [0, null]);
  assert.match(shown, /# Payroll/);
});
