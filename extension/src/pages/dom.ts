// Builds elements. Text only ever becomes a text node, whoever wrote it.

export type Child = Node | string | false | undefined;

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

export const part = <E extends HTMLElement = HTMLElement>(id: string) => document.getElementById(id) as E;

const drawn = new Map<string, string>();

/** Draws a part again if its data has changed, and keeps the keyboard's place. Returns whether it did. */
export function draw<Data>(id: string, data: Data, children: (data: Data) => Child[]): boolean {
  const state = JSON.stringify(data);
  if (drawn.get(id) === state) return false;
  drawn.set(id, state);
  const container = part(id);
  const focused = container.contains(document.activeElement) ? document.activeElement : null;
  container.replaceChildren(...h('div', {}, ...children(data)).childNodes);
  if (focused) {
    const same = [...container.querySelectorAll('button')].find(
      (button) => button.name === focused.getAttribute('name'),
    );
    // Never a neighbour's button, where a second Enter would decide something else.
    container.tabIndex = -1;
    (same ?? container).focus({ preventScroll: true });
  }
  return true;
}

/** `subject` completes the label for a screen reader. `place` is what a redrawn button is known by. */
export function button(label: string, subject: string, act: () => unknown, look = '', place = label) {
  const element = h('button', { type: 'button', name: `${place} ${subject}`, className: look }, label);
  if (subject) element.ariaLabel = `${label}: ${subject}`;
  element.onclick = () => element.ariaDisabled !== 'true' && act();
  return element;
}

export function row(title: string, note: string, ...ends: Child[]): HTMLElement {
  const text = h('div', { className: 'text' }, h('b', {}, title), note !== '' && h('small', {}, note));
  return h('li', {}, text, ...ends);
}

export function list(rows: HTMLElement[], whenEmpty: string): Child[] {
  return [rows.length > 0 ? h('ul', {}, ...rows) : h('p', { className: 'empty' }, whenEmpty)];
}
