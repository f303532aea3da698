// The lists that both pages show.
import type { View } from '../ui/messages.ts';
import { button, draw, h, list, row } from './dom.ts';
import { run } from './worker.ts';

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

export function drawApps(apps: View['apps'], mayForget: boolean): void {
  const appRow = ({ name, raw, connections, standing }: View['apps'][number]) => {
    const decide = (label: string, to: typeof standing, place: string) =>
      button(label, name, () => run('decideApp', { name, raw }, to), 'quiet', place);
    const presence = ['Approved, not connected', 'Connected'][connections] ?? `${connections} connections`;
    return row(
      name,
      standing === 'denied' ? 'Cut off' : presence,
      mayForget && standing !== 'unasked' && decide('Forget', 'unasked', 'forget'),
      standing === 'denied' ? decide('Let in', 'approved', 'switch') : decide('Cut off', 'denied', 'switch'),
    );
  };
  draw('apps', apps, () => list(apps.map(appRow), 'No app is connected.'));
}

export function drawSites(sites: View['sites']): void {
  const siteRow = ({ site, allowed, lasting }: View['sites'][number]) => {
    const remove = button('Remove', site, () => run('decideSite', site, 'forget'), 'quiet');
    const note = lasting
      ? `Always ${allowed ? 'allowed' : 'denied'}`
      : `${allowed ? 'Allowed' : 'Denied'} until Chrome closes`;
    return Object.assign(row(site === '*' ? 'Every site' : site, note, remove), {
      className: allowed ? 'allowed' : 'denied',
    });
  };
  draw('sites', sites, () => list(sites.map(siteRow), 'No decisions yet. Agents ask when they need a site.'));
}

export function drawActivity(activity: View['activity']): void {
  const visits = activity.map(({ site, verbs, at }) => ({ site, verbs: verbs.join(', '), time: CLOCK.format(at) }));
  const rows = () => visits.map(({ site, verbs, time }) => row(site, verbs, h('time', {}, time)));
  draw('activity', visits, () => list(rows(), 'Nothing since Chrome started.'));
}
