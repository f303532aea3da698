// The toolbar popup: what is going on now, and the decisions that cannot wait.
import { hostOf } from '../consent/sites.ts';
import { button, draw, h, list, part, row } from '../pages/dom.ts';
import { offerPairing } from '../pages/forms.ts';
import { drawActivity, drawApps, drawSites } from '../pages/lists.ts';
import { drawTop } from '../pages/waiting.ts';
import { run, watchView } from '../pages/worker.ts';
import type { View } from '../ui/messages.ts';

const RECENT_VISITS = 8;

let latest: View | undefined;

watchView((view) => {
  latest = view;
  drawTop(view);
  part('pair-form').hidden = view.summary.state !== 'unpaired';
  part('details').hidden = view.summary.state === 'unpaired';
  drawApps(
    view.apps.filter((app) => app.connections > 0 || app.standing === 'denied'),
    false,
  );
  drawSites(view.sites);
  drawActivity(view.activity.slice(0, RECENT_VISITS));
  draw('tabs', view.tabs, (tabs) => list(tabs.map(tabRow), 'Agents see only the tabs that they open or you share.'));
  drawCurrentTab();
});

function tabRow({ id, name, title, shared }: View['tabs'][number]): HTMLElement {
  return row(
    title,
    shared ? `Yours, shared as “${name}”` : name,
    shared && button('Stop sharing', title, () => run('unshare', id), 'quiet'),
    button('Show', title, () => run('show', id), 'quiet', String(id)),
  );
}

async function drawCurrentTab(): Promise<void> {
  const window = await chrome.windows.getLastFocused({ windowTypes: ['normal'] }).catch(() => {});
  const [tab] = window ? await chrome.tabs.query({ windowId: window.id, active: true }) : [];
  const [id, site] = [tab?.id, hostOf(tab?.url)];
  const known = latest?.tabs.find((known) => known.id === id);
  draw('current', { id, site, known }, () => {
    if (id === undefined || !site) return [];
    const share = button('Share this tab', '', () => run('share', id, site), '', 'share');
    const unshare = button('Stop sharing', '', () => run('unshare', id), '', 'share');
    if (!known) return [h('ul', {}, row(site, 'Agents cannot see this tab', share))];
    return [h('ul', {}, known.shared ? row(site, `Shared as “${known.name}”`, unshare) : row(site, 'An agent’s tab'))];
  });
}

chrome.tabs.onActivated.addListener(drawCurrentTab);
part('options').onclick = () => chrome.runtime.openOptionsPage();
offerPairing();
chrome.action.getUserSettings().then(({ isOnToolbar }) => Object.assign(part('pin'), { hidden: isOnToolbar }));

// A tab list takes one stop of the Tab key, and the arrows move within it.
const sheets = [...document.querySelectorAll<HTMLElement>('[role=tab]')];
for (const [index, sheet] of sheets.entries()) {
  sheet.onclick = () => {
    for (const other of sheets) {
      other.ariaSelected = String(other === sheet);
      other.tabIndex = other === sheet ? 0 : -1;
      part(other.getAttribute('aria-controls') ?? '').hidden = other !== sheet;
    }
    sheet.focus();
  };
  sheet.onkeydown = ({ key }) => {
    const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[key];
    if (next !== undefined) sheets.at(next % sheets.length)?.click();
  };
}
