// Runs axe-core on this frame. It is large, so only `audit` sends it.

import axe from 'axe-core';
import { identify } from '../audit/elements.ts';
import { type Host, quote } from '../core.ts';

/** These judge a page as a whole, so a frame is not held to them. */
const OF_WHOLE_PAGES = [
  'bypass',
  'document-title',
  'html-has-lang',
  'landmark-one-main',
  'page-has-heading-one',
  'region',
];

/** Where a rule has one way to pass, its message holds the particulars, such as a contrast ratio. */
function particulars({ any, all, none }: axe.NodeResult, rule: string): string {
  const [check, ...others] = [...any, ...all, ...none];
  return check?.data && others.length === 0 && rule !== 'region' ? `: ${quote(check.message, 220)}` : '';
}

async function violations({ limit }: { limit: number }, host: Host) {
  const rules = Object.fromEntries(OF_WHOLE_PAGES.map((rule) => [rule, { enabled: false }]));
  const results = await axe.run(document, {
    iframes: false,
    preload: false,
    selectors: false,
    elementRef: true,
    resultTypes: ['violations'],
    rules: window === top ? {} : rules,
  });
  const found = [];
  for (const { id, impact, help, nodes } of results.violations) {
    const elements = [];
    for (const node of nodes.slice(0, limit))
      elements.push((await identify(node.element, host)) + particulars(node, id));
    found.push({ rule: id, impact: impact ?? 'minor', help, count: nodes.length, elements });
  }
  return found;
}

export default { violations };
