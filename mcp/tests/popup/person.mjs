// The person at the extension's pages, with a real pointer and keyboard. Chrome must run with `debug: 'pipe'`.
//
//   const popup = await openPopup(chrome);
//   await popup.press('Allow', 'shop.test');
//   await popup.close();
import { until } from '../support/index.mjs';

export const openPopup = (chrome) => open(chrome, 'popup.html', { width: 380, height: 680 });
export const openOptions = (chrome) => open(chrome, 'options.html', { width: 1000, height: 900 });

/** Opens the popup, presses one button, and closes it again. */
export async function pressInPopup(chrome, label, about) {
  const popup = await openPopup(chrome);
  await popup.press(label, about).finally(popup.close);
}

/** In a window of its own, so that the user's tab stays in front. */
async function open(chrome, file, size) {
  const url = `chrome-extension://${chrome.extensionId}/${file}?${crypto.randomUUID()}`;
  await chrome.inWorker(`chrome.windows.create(${JSON.stringify({ url, type: 'popup', left: 0, top: 0, ...size })})`);
  return usePage(chrome, (target) => target.url === url);
}

/** Takes hold of a page of the extension that is open already. */
export async function usePage(chrome, matches) {
  const find = async () => (await chrome.cdp.send('Target.getTargets')).targetInfos.find(matches);
  const { targetId } = await until("the extension's page", find);
  const session = await chrome.cdp.attach(targetId);
  const inPage = (code, ...args) => session.evaluate(`(${code})(...${JSON.stringify(args)})`);
  await until('the page to be drawn', () => inPage(() => document.querySelector('#access button') !== null));
  await session.send('Emulation.setFocusEmulationEnabled', { enabled: true });

  const explained = (what, probe) =>
    until(what, probe).catch(async (error) => {
      throw new Error(`${error.message} in:\n${await page.text()}`, { cause: error.cause });
    });

  const click = (label, about = '') =>
    explained(`"${label}" ${about}`, async () => {
      const spot = await inPage(aim, label, about);
      if (!spot) return false;
      for (const type of ['mousePressed', 'mouseReleased'])
        await session.send('Input.dispatchMouseEvent', { type, ...spot, button: 'left', clickCount: 1 });
      // Chrome drops input until the first paint, and the page may have been drawn anew meanwhile.
      return inPage(() => globalThis.wasClicked);
    });

  const page = {
    ...session,
    text: () => inPage(() => document.body.innerText),
    /** Clicks the button or checkbox with this label, in the row or card that holds the text `about`. */
    press: click,
    sees: (text) => explained(`"${text}"`, async () => (await page.text()).includes(text)),
    lacks: (text) => explained(`"${text}" to go`, async () => !(await page.text()).includes(text)),
    async fill(label, text) {
      await click(label);
      await inPage(() => document.activeElement.select());
      await (text ? session.send('Input.insertText', { text }) : page.key('Backspace'));
    },
    async key(key) {
      const windowsVirtualKeyCode = { Backspace: 8, Tab: 9, Enter: 13, ArrowRight: 39 }[key];
      const text = key === 'Enter' ? '\r' : undefined;
      await session.send('Input.dispatchKeyEvent', { type: 'keyDown', key, windowsVirtualKeyCode, text });
      await session.send('Input.dispatchKeyEvent', { type: 'keyUp', key, windowsVirtualKeyCode });
    },
    close: () => chrome.cdp.send('Target.closeTarget', { targetId }).catch(() => {}),
  };
  return page;
}

/** Runs in the page. Turns to the popup's sheet that holds the control, and returns where to click. */
function aim(label, about) {
  const control = [...document.querySelectorAll('button, label')]
    .filter((one) => one.textContent.trim() === label && !one.closest('[hidden]:not([role=tabpanel])'))
    .find((one) => (one.closest('li, article') ?? one).textContent.includes(about));
  if (!control || control.ariaDisabled) return undefined;
  const sheet = control.closest('[role=tabpanel][hidden]');
  if (sheet) document.querySelector(`[aria-controls=${sheet.id}]`).click();
  control.scrollIntoView({ block: 'nearest' });
  globalThis.wasClicked = false;
  control.addEventListener('click', () => Object.assign(globalThis, { wasClicked: !control.ariaDisabled }));
  const { x, y, width, height } = control.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}
