// Dials the benchmark itself, so no relay stands between them. A tab's id serves as its target id and session id.
async function dial() {
  const socket = new WebSocket(await (await fetch('address.txt')).text());
  const send = (message) => socket.send(JSON.stringify(message));
  chrome.debugger.onEvent.addListener(({ tabId }, method, params) => send({ method, params, sessionId: `${tabId}` }));
  socket.onmessage = ({ data }) => {
    const { id, method, params, sessionId } = JSON.parse(data);
    // Callbacks keep Chrome's order of replies and events; promises do not.
    const reply = (result) => send({ id, sessionId, result, error: chrome.runtime.lastError });
    if (method === 'Target.createTarget') {
      chrome.tabs.create({ url: params.url, active: false }, (tab) => reply({ targetId: `${tab.id}` }));
    } else if (method === 'Target.attachToTarget') {
      chrome.debugger.attach({ tabId: Number(params.targetId) }, '1.3', () => reply({ sessionId: params.targetId }));
    } else {
      chrome.debugger.sendCommand({ tabId: Number(sessionId) }, method, params, reply);
    }
  };
}

dial();
