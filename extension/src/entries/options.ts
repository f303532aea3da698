// The options page: standing decisions and settings.
import { button, draw, h, part, row } from '../pages/dom.ts';
import { offerPairing, onSubmit } from '../pages/forms.ts';
import { drawActivity, drawApps, drawSites } from '../pages/lists.ts';
import { drawTop } from '../pages/waiting.ts';
import { run, runIn, watchView } from '../pages/worker.ts';

const input = (id: string) => part<HTMLInputElement>(id);

/** A field follows the saved value, but keeps what the user is typing while that stays the same. */
function showSaved(id: string, value: string): void {
  if (input(id).defaultValue !== value) Object.assign(input(id), { defaultValue: value, value });
}

watchView((view) => {
  const { proxy } = view;
  drawTop(view);
  drawApps(view.apps, true);
  drawSites(view.sites);
  drawActivity(view.activity);
  const pairedRow = (port: number) =>
    row(
      `Port ${port}`,
      'Paired by code',
      button('Unpair', `port ${port}`, () => run('unpair', port), 'quiet'),
    );
  draw('paired', view.pairedPorts, (ports) => [ports.length > 0 && h('ul', {}, ...ports.map(pairedRow))]);
  input('approve-apps').checked = view.approveApps;
  showSaved('profile', view.profile);
  showSaved('address', proxy?.address ?? '');
  showSaved('username', proxy?.username ?? '');
  showSaved('lookup', view.lookupUrl);
  input('password').placeholder = proxy?.hasPassword ? 'Saved' : '';
  part('proxy-off').hidden = !proxy;
});

input('approve-apps').onchange = () => run('approveApps', input('approve-apps').checked);
part('clear-activity').onclick = () => run('clearActivity');
part('proxy-off').onclick = () => runIn('proxy-outcome', 'setProxy', null);
offerPairing();

onSubmit('site-form', async (field, choice) => {
  const verdict = choice === 'block' ? 'block' : 'always';
  if (await runIn('site-outcome', 'decideSite', field('site').value, verdict)) field('site').value = '';
});

onSubmit('profile-form', (field) => runIn('profile-outcome', 'rename', field('profile').value));

onSubmit('lookup-form', (field) => {
  part('lookup-outcome').textContent = 'Looking…';
  runIn('lookup-outcome', 'lookUp', field('lookup').value);
});

onSubmit('proxy-form', async (field) => {
  const typed = {
    address: field('address').value,
    username: field('username').value,
    password: field('password').value,
  };
  if (typed.username || typed.address.includes('@'))
    await chrome.permissions.request({ permissions: ['webRequest', 'webRequestAuthProvider'] });
  // The address may have held the password.
  if (await runIn('proxy-outcome', 'setProxy', typed)) part<HTMLFormElement>('proxy-form').reset();
});
