// Core Web Vitals of the present load, with what is to blame. Definitions and limits: https://web.dev/articles/vitals

import { identify } from '../audit/elements.ts';
import { entries, type Resource, type Shift } from '../audit/entries.ts';
import { type Host, painted, quote } from '../core.ts';

/** The most that is good, and the most that is not poor. */
const LIMITS = { LCP: [2500, 4000], CLS: [0.1, 0.25], INP: [200, 500], FCP: [1800, 3000], TTFB: [800, 1800] } as const;
const MOST_BLAMED = 3;
const LONG_TASK_MS = 50;
const SLOW_REQUEST_MS = 200;
/** Chrome keeps no shorter interaction, apart from the first. */
const KEPT_INTERACTION_MS = 104;

const ms = (time: number) => `${Math.max(Math.round(time), 0)} ms`;
const path = (url: string) =>
  quote(url.startsWith(`${location.origin}/`) ? url.slice(location.origin.length) : url, 150);
const worst = <T>(items: T[], size: (item: T) => number) => items.toSorted((a, b) => size(b) - size(a));
const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

function rated(name: keyof typeof LIMITS, value: number): string {
  const [good, fair] = LIMITS[name];
  const rating = value <= good ? 'good' : value <= fair ? 'needs improvement' : 'poor';
  return `${name} ${name === 'CLS' ? value.toFixed(3) : ms(value)} (${rating})`;
}

async function largestPaint(firstByte: number, host: Host): Promise<string[]> {
  const paint = entries('largest-contentful-paint').at(-1);
  if (!paint) return ['LCP: none, since the page has no content or loaded unseen. Pass trace to load it again.'];
  const lines = [`${rated('LCP', paint.startTime)}: ${await identify(paint.element, host)}`];
  const source = entries('resource').find(({ name }) => name === paint.url);
  if (!source) return lines;
  const [asked, arrived] = [source.startTime, Math.min(source.responseEnd, paint.startTime)];
  const phases = `asked for ${ms(asked - firstByte)} after the first byte, loaded in ${ms(arrived - asked)}`;
  return [...lines, `  ${path(paint.url)}: ${phases}, drawn ${ms(paint.startTime - arrived)} later`];
}

/** Shifts less than a second apart, within five seconds, count together. */
function worstBurst(): Shift[] {
  const bursts: Shift[][] = [];
  for (const shift of entries('layout-shift').filter(({ hadRecentInput }) => !hadRecentInput)) {
    const burst = bursts.at(-1) ?? [];
    const since = (other?: Shift) => shift.startTime - (other?.startTime ?? -Infinity);
    if (since(burst.at(-1)) < 1000 && since(burst[0]) < 5000) burst.push(shift);
    else bursts.push([shift]);
  }
  return worst(bursts, (burst) => sum(burst.map(({ value }) => value)))[0] ?? [];
}

async function layoutShifts(host: Host): Promise<string[]> {
  const burst = worstBurst();
  const lines = [rated('CLS', sum(burst.map(({ value }) => value)))];
  for (const { value, startTime, sources } of worst(burst, ({ value }) => value).slice(0, MOST_BLAMED)) {
    const [moved] = worst(sources, ({ currentRect }) => currentRect.width * currentRect.height);
    const justBefore = ({ responseEnd }: Resource) => responseEnd <= startTime && startTime - responseEnd < 150;
    const [cause] = worst(entries('resource').filter(justBefore), ({ responseEnd }) => responseEnd);
    const after = cause ? `, just after ${path(cause.name)} arrived` : '';
    lines.push(`  ${value.toFixed(3)} at ${ms(startTime)}: ${await identify(moved?.node, host)} moved${after}`);
  }
  return lines;
}

async function slowestInteraction(host: Host): Promise<string[]> {
  const all = [...entries('event').filter(({ interactionId }) => interactionId), ...entries('first-input')];
  const handling = (event: PerformanceEventTiming) => event.processingEnd - event.processingStart;
  const [slowest] = worst(all, (event) => event.duration);
  if (!slowest) return ['INP: no interaction yet. Click or type, then audit again.'];
  if (slowest.duration < KEPT_INTERACTION_MS) return [`INP under ${ms(KEPT_INTERACTION_MS)} (good)`];
  // The press waits for the same frame as the click, and began earlier, but it is seldom the one at fault.
  const together = all.filter(({ interactionId }) => interactionId === slowest.interactionId);
  const [culprit = slowest] = worst(together, handling);
  const cause = `${culprit.name} on ${await identify(culprit.target, host)}, ${ms(handling(culprit))} in handlers`;
  return [`${rated('INP', slowest.duration)}: ${cause}`];
}

function longScripts(): string[] {
  const blocked = sum(entries('longtask').map(({ duration }) => duration - LONG_TASK_MS));
  const scripts = entries('long-animation-frame').flatMap(({ scripts }) => scripts);
  const long = worst(scripts, ({ duration }) => duration).filter(
    ({ duration, sourceURL }) => sourceURL && duration > LONG_TASK_MS,
  );
  const lines = long.slice(0, MOST_BLAMED).map(({ duration, sourceURL, sourceFunctionName: name }) => {
    return `  ${ms(duration)}: ${path(sourceURL)}${name && ` in ${quote(name, 60)}`}`;
  });
  return blocked > 0 || lines.length > 0 ? [`Long tasks blocked input for ${ms(blocked)}`, ...lines] : [];
}

function requests(): string[] {
  const all = worst(entries('resource'), ({ duration }) => duration);
  const blocks = (resource: Resource) => resource.renderBlockingStatus === 'blocking';
  const line = ({ name, duration, transferSize }: Resource) =>
    `  ${ms(duration)}: ${path(name)}${transferSize >= 1000 ? `, ${Math.round(transferSize / 1000)} kB` : ''}`;
  const list = (title: string, some: Resource[]) =>
    some.length > 0 ? [`${title}: ${some.length}`, ...some.slice(0, MOST_BLAMED).map(line)] : [];
  const slow = all.filter((resource) => !blocks(resource) && resource.duration > SLOW_REQUEST_MS);
  return [...list('Render-blocking requests', all.filter(blocks)), ...list('Other slow requests', slow)];
}

async function vitals(_: unknown, host: Host): Promise<string[]> {
  await painted();
  const firstByte = entries('navigation')[0]?.responseStart ?? 0;
  const firstPaint = entries('paint').find(({ name }) => name === 'first-contentful-paint');
  return [
    ...(await largestPaint(firstByte, host)),
    ...(await layoutShifts(host)),
    ...(await slowestInteraction(host)),
    [firstPaint && rated('FCP', firstPaint.startTime), rated('TTFB', firstByte)].filter(Boolean).join(', '),
    ...longScripts(),
    ...requests(),
  ];
}

export default { vitals };
