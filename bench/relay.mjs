// What the route to Chrome costs a raw CDP client.   node relay.mjs [endpoint...]
import assert from 'node:assert/strict';
import { once } from 'node:events';
import WebSocket from 'ws';
import { chosen, openEndpoint } from './lib/endpoints.mjs';
import { FLOOR, openFloor } from './lib/floor.mjs';
import { medianMs, report } from './lib/report.mjs';

async function dial(url) {
  const socket = new WebSocket(url, { maxPayload: 0, perMessageDeflate: false });
  await once(socket, 'open');
  return socket;
}

function clientOn(socket) {
  const pending = new Map();
  const cdp = { events: 0, close: () => socket.terminate() };
  let lastId = 0;
  socket.on('message', (data) => {
    const message = JSON.parse(data);
    if (message.id) pending.get(message.id)(message);
    else if (message.method === 'Runtime.consoleAPICalled') cdp.events++;
  });
  cdp.send = async (method, params, sessionId) => {
    socket.send(JSON.stringify({ id: ++lastId, method, params, sessionId }));
    const { result, error } = await new Promise((answered) => pending.set(lastId, answered));
    assert(!error, `${method}: ${error?.message}`);
    return result;
  };
  return cdp;
}

const scores = {};
for (const name of chosen(FLOOR)) {
  const endpoint = await (name === FLOOR ? openFloor() : openEndpoint(name));
  try {
    const cdp = clientOn(endpoint.socket ?? (await dial(endpoint.address())));
    const newTab = async () => {
      const { targetId } = await cdp.send('Target.createTarget', { url: 'about:blank' });
      const { sessionId } = await cdp.send('Target.attachToTarget', { targetId, flatten: true });
      await cdp.send('Runtime.enable', {}, sessionId);
      return async (expression) =>
        (await cdp.send('Runtime.evaluate', { expression, returnByValue: true }, sessionId)).result.value;
    };
    const evaluate = await newTab();
    await new Promise((quiet) => setTimeout(quiet, 2000));
    scores[name] = {
      'round trip ms': await medianMs(1000, async (n) => assert.equal(await evaluate(`${n}`), n)),
      '2,000 pipelined ms': await medianMs(5, () =>
        Promise.all(Array.from({ length: 2000 }, (_, n) => evaluate(`${n}`))),
      ),
      '5,000 events ms': await medianMs(5, async () => {
        cdp.events = 0;
        await evaluate('for (let i = 0; i < 5000; i++) console.log(i)');
        assert.equal(cdp.events, 5000, 'events were lost, or came after the reply');
      }),
      '10 MB reply ms': await medianMs(5, async () => assert.equal((await evaluate(`'x'.repeat(1e7)`)).length, 1e7)),
      'new tab ms': await medianMs(5, async () => (await newTab())('1')),
    };
    cdp.close();
  } finally {
    await endpoint.close();
  }
}
report(scores);
