import { type Decision, POPUP_PORT, type Status } from '../ui/messages.ts';

const worker = chrome.runtime.connect({ name: POPUP_PORT });
const part = (id: string) => document.getElementById(id) as HTMLElement;

worker.onMessage.addListener(({ state, headline, detail, tabs }: Status) => {
  part('state').dataset.state = state;
  part('headline').textContent = headline;
  part('detail').textContent = detail;
  part('tabs-section').hidden = tabs.length === 0;
  part('tabs').replaceChildren(...tabs.map(row));
  part('access').textContent = state === 'stopped' ? 'Resume' : 'Stop access';
  part('access').onclick = () => worker.postMessage({ stopped: state !== 'stopped' } satisfies Decision);
});

function row({ id, windowId, name, title }: Status['tabs'][number]): HTMLElement {
  const [item, button] = [document.createElement('li'), document.createElement('button')];
  button.append(...[title, name].map((textContent) => Object.assign(document.createElement('span'), { textContent })));
  button.onclick = () => {
    chrome.tabs.update(id, { active: true });
    chrome.windows.update(windowId, { focused: true });
  };
  item.append(button);
  return item;
}
