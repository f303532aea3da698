// The top of both pages: the connection, and all that waits for the user.
import type { Verdict } from '../consent/policy.ts';
import type { ConsentRequest } from '../link/protocol.ts';
import type { View } from '../ui/messages.ts';
import { wordsFor } from '../ui/wording.ts';
import { button, type Child, draw, h, part } from './dom.ts';
import { run } from './worker.ts';

/** A click this soon after the cards moved was aimed at something else. */
const SETTLE_MS = 500;
let settling: ReturnType<typeof setTimeout> | undefined;

export function drawTop({ summary, requests, questions }: View): void {
  const stopped = summary.state === 'stopped';
  part('state').dataset.state = summary.state;
  draw('state', summary, ({ headline, detail }) => [h('b', {}, headline), h('small', {}, detail)]);
  draw('access', stopped, () => [
    button(
      stopped ? 'Resume' : 'Stop access',
      '',
      () => run('stop', !stopped),
      stopped ? 'primary' : 'danger',
      'access',
    ),
  ]);
  if (draw('waiting', { requests, questions }, () => [...questions.map(questionCard), ...requests.map(requestCard)])) {
    const setDisabled = (value: string | null) => {
      for (const button of part('waiting').querySelectorAll('button')) button.ariaDisabled = value;
    };
    setDisabled('true');
    clearTimeout(settling);
    settling = setTimeout(() => setDisabled(null), SETTLE_MS);
  }
}

function card(lead: string, subject: Child, meaning: string, ...buttons: Child[]): HTMLElement {
  const actions = h('div', { className: 'actions' }, ...buttons);
  return h('article', {}, h('small', { className: 'lead' }, lead), subject, h('small', {}, meaning), actions);
}

function requestCard(request: ConsentRequest): HTMLElement {
  const { lead, subject, meaning } = wordsFor(request);
  const choice = (label: string, verdict: Verdict, look = '') =>
    button(label, subject, () => run('decideRequest', request, verdict), look);
  const isSite = request.kind === 'site';
  return card(
    lead,
    h('b', {}, subject),
    isSite ? `${meaning} Allow and Deny last until Chrome closes.` : meaning,
    choice(isSite ? 'Allow' : 'Approve', 'allow', 'primary'),
    isSite && choice('Always', 'always'),
    choice('Deny', 'deny'),
  );
}

function questionCard({ id, tab, app, message, point }: View['questions'][number]): HTMLElement {
  return card(
    `${app} asks you`,
    h('p', {}, message),
    point ? 'Click the element that you mean, in the page.' : 'The agent waits until you press Done.',
    !point && button('Done', message, () => run('answer', id, 'done'), 'primary'),
    button('Show tab', message, () => run('show', tab)),
    button('Decline', message, () => run('answer', id, 'declined')),
  );
}
