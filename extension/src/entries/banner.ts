// Shows an agent's question over the page. It cannot answer: its button only opens the popup.
import { h } from '../pages/dom.ts';
import { BANNER_PORT, type BannerText } from '../ui/messages.ts';

// Styles set from script pass any content security policy.
const STYLES = {
  host: 'all: initial !important; position: fixed !important; inset: auto 0 20px !important; pointer-events: none !important',
  card: `display: flex; gap: 14px; align-items: center; box-sizing: border-box; width: fit-content;
    max-width: min(680px, 94vw); margin: auto; padding: 12px 16px; border: 1px solid #8fa4ff; border-radius: 14px;
    background: #1b2140; color: #fff; font: 14px/1.4 system-ui, sans-serif; box-shadow: 0 8px 30px #0006`,
  small: 'color: #b9c4f5; font-size: 12px',
  message: 'max-height: 30vh; overflow: auto; overflow-wrap: anywhere; white-space: pre-line',
  button: `flex: none; padding: 8px 14px; border: 0; border-radius: 8px; font: inherit; cursor: pointer;
    pointer-events: auto`,
};

function styled<E extends HTMLElement>(element: E, style: string): E {
  element.style.cssText = style;
  return element;
}

const worker = chrome.runtime.connect({ name: BANNER_PORT });
const host = styled(h('div', { popover: 'manual' }), STYLES.host);

worker.onMessage.addListener(({ app, message, point }: BannerText) => {
  const text = h(
    'div',
    {},
    styled(h('div', {}, `${app} asks you`), STYLES.small),
    styled(h('div', {}, message), STYLES.message),
    point && styled(h('div', {}, 'Click the element that you mean, or press Esc.'), STYLES.small),
  );
  const button = (label: string, look: string, act: () => void) =>
    !point && styled(h('button', { onclick: (event) => event.isTrusted && act() }, label), `${STYLES.button}; ${look}`);
  const card = h(
    'div',
    { role: 'status' },
    text,
    button('Hide', 'background: none; color: #b9c4f5', () => host.remove()),
    button('Done…', 'background: #8fa4ff; color: #10142b; font-weight: 600', () => worker.postMessage('open')),
  );
  host.attachShadow({ mode: 'closed' }).append(styled(card, STYLES.card));
  document.documentElement.append(host);
  host.showPopover();
});
worker.onDisconnect.addListener(() => host.remove());
addEventListener('pagehide', () => host.remove());
