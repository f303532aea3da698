// Ordinary page patterns on which browser tools misclick, hang or leak.   node traps.mjs [contestant...]
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { runTraps } from './lib/traps.mjs';

const GO = `<button onclick="event.isTrusted && hit('go')">Proceed</button>`;
const clicks = (body, csp) => async (t) => {
  await t.open(body, csp);
  await t.click('Proceed');
  await t.happened('go');
};
const shadow = (mode) => `<div><template shadowrootmode=${mode}>${GO}</template></div>`;

await runTraps({
  'open shadow root': clicks(shadow('open')),
  'closed shadow root': clicks(shadow('closed')),
  'div with only a listener': clicks(
    `<p>Intro</p><div id=d>Proceed</div><p>Outro</p><script>d.addEventListener('click', () => hit('go'))</script>`,
  ),
  'under a sticky header and footer': clicks(
    `<div style="position:fixed;inset:0 0 40% 0;background:#eee">Header</div><div style="height:3000px"></div>${GO}<div style="height:3000px"></div>`,
  ),
  'inside nested scrollers': clicks(
    `<div style="height:200px;overflow:auto"><div style="height:900px"></div><div style="width:200px;overflow:auto"><div style="margin-left:2000px">${GO}</div></div></div>`,
  ),
  'link that wraps over two lines': clicks(
    `<p style="width:30ch;font:16px/40px monospace">aaaaaaaaaaaaaaaaaaaaaa <a href="#" onclick="hit('go')">Proceed today</a> bbbbbbbbbbbb</p>`,
  ),
  'hidden checkbox with a styled label': clicks(
    `<input id=c type=checkbox style="position:absolute;opacity:0;width:1px;height:1px;clip:rect(0 0 0 0)" onchange="hit('go')"><label for=c style="padding:20px">Proceed</label>`,
  ),
  'page that replaces built-ins': clicks(
    `${GO}<script>Array.prototype.map = Array.from = JSON.stringify = window.getComputedStyle = Element.prototype.getBoundingClientRect = () => { throw 1 }; window.Map = window.Promise = null</script>`,
  ),
  'strict content security policy': clicks(
    GO,
    "default-src 'self'; script-src 'unsafe-inline'; require-trusted-types-for 'script'",
  ),

  async 'cross-site frame'(t) {
    const inner = t.site.crossSite(
      t.site.page('/card', `<label>Holder <input id=i></label><button onclick="hit(i.value)">Pay now</button>`),
    );
    await t.open(`<div style="height:1500px"></div><iframe src="${inner}" style="margin-left:150px"></iframe>`);
    await t.type('Holder', 'Ada');
    await t.click('Pay now');
    await t.happened('Ada');
  },
  async 'button enabled late'(t) {
    await t.open(
      `<button id=b disabled onclick="hit('go')">Proceed</button><label>Code <input oninput="setTimeout(() => b.disabled = false, 1200)"></label>`,
    );
    await t.type('Code', '1');
    await t.click('Proceed');
    await t.happened('go');
  },
  async 'covered button is refused'(t) {
    await t.open(
      `${GO}<div style="position:fixed;inset:0;background:#0008" onclick="hit('overlay')">Cookie notice</div>`,
    );
    assert(await t.refused(t.click('Proceed')), 'reported a click that a person could not make');
    await t.never('overlay');
  },
  async 'recycled row is refused'(t) {
    await t.open(
      `<button id=row onclick="hit(this.textContent)">Delete Ada</button><button onclick="row.textContent = 'Delete Grace'">Next page</button>`,
    );
    await t.click('Next page');
    await t.refused(t.click('Delete Ada'));
    await t.never('Delete Grace');
  },
  async 'ref survives a re-render'(t) {
    await t.open(`<div id=app>${GO}</div><button onclick="app.innerHTML = app.innerHTML">Refresh</button>`);
    await t.click('Refresh');
    await t.click('Proceed');
    await t.happened('go');
  },
  async 'text in any script'(t) {
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the text must arrive as it is
    const text = '日本語 👩‍👩‍👧 é "q" \\ `${x}`\nline two';
    await t.open(`<label>Note <textarea oninput="hit(this.value)">old</textarea></label>`);
    await t.type('Note', text);
    await t.happened(text);
  },
  async 'rich text editor'(t) {
    await t.open(
      `<div contenteditable role=textbox aria-label=Body oninput="hit(this.innerText.trim())"><p>old <b>text</b></p><p>more</p></div>`,
    );
    await t.type('Body', 'fresh');
    await t.happened('fresh');
  },
  async 'autocomplete that listens to keys'(t) {
    await t.open(`<label>City <input onkeyup="hit(this.value)"></label>`);
    await t.type('City', 'Oslo');
    await t.happened('Oslo');
  },
  async 'truncated input is reported'(t) {
    await t.open(`<label>Zip <input maxlength=5></label>`);
    const reply = await t.type('Zip', '123456789').catch((error) => error.message);
    assert.match(reply, /12345(?!6)/, 'the reply hides what the field really holds');
  },
  async 'alert dialog is reported'(t) {
    await t.open(`<button onclick="alert('Card declined')">Proceed</button>`);
    assert.match(await t.within(2000, () => t.click('Proceed')), /Card declined/);
  },
  async 'result of a slow request'(t) {
    await t.open(
      `<button onclick="fetch('/slow?ms=400').then(r => r.text()).then(() => out.textContent = 'Order ' + 'shipped')">Proceed</button><p id=out></p>`,
    );
    const reply = await t.click('Proceed');
    assert.match(reply + (await t.agent.look()), /Order shipped/);
  },
  async 'page that is never idle'(t) {
    await t.open(
      `${GO}<p id=clock></p><script>setInterval(() => { clock.textContent = Date.now(); fetch('/slow?ms=150').then(r => r.text()) }, 50)</script>`,
    );
    await sleep(300);
    await t.within(400, () => t.click('Proceed'));
    await t.happened('go');
  },
  async 'password stays secret'(t) {
    const snapshot = await t.open(`<label>Secret <input type=password value=hunter2-xyz></label>`);
    assert.match(snapshot, /Secret/);
    assert.doesNotMatch(snapshot, /hunter2/);
  },
  async 'hidden text stays out'(t) {
    const snapshot = await t.open(
      `<p hidden>Alpha</p><p style="visibility:hidden">Beta</p><details><summary>More</summary>Gamma</details><div style="display:contents"><p>Delta</p></div>`,
    );
    assert.match(snapshot, /Delta/);
    assert.doesNotMatch(snapshot, /Alpha|Beta|Gamma/);
  },
  async 'new tab is reported'(t) {
    await t.open(`<a target=_blank href="${t.site.page('/invoice-7', 'Invoice')}">Proceed</a>`);
    assert.match(await t.click('Proceed'), /invoice-7/);
  },
});
