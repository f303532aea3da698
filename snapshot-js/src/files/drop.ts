// Drops files on an element, with the events that a drag from the desktop causes.

import { type ElementId, elementAt, elementOf, type Host, held, nextFrame, reach } from '../core.ts';

/** An input outside the document, which the server fills. */
export const holdCarrier = (): number =>
  held.push(Object.assign(document.createElement('input'), { type: 'file', multiple: true })) - 1;

/** Whether the page took them. Unless `anywhere` is set, a handler on the document or window does not count. */
export async function dropFiles(
  { target, anywhere }: { target: ElementId; anywhere: boolean },
  host: Host,
  carrier: HTMLInputElement,
): Promise<boolean> {
  const element = await elementOf(target, host);
  const [found, box] = [reach(element), element.getBoundingClientRect()];
  const point = 'point' in found ? found.point : { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  const dataTransfer = new DataTransfer();
  for (const file of carrier.files ?? []) dataTransfer.items.add(file);

  function send(type: string, to: Element): boolean {
    const init = { bubbles: true, cancelable: true, composed: true, clientX: point.x, clientY: point.y, dataTransfer };
    const event = new DragEvent(type, init);
    let isTakenInside: boolean | undefined;
    const atTop = () => {
      isTakenInside = event.defaultPrevented;
    };
    document.documentElement.addEventListener(type, atTop);
    to.dispatchEvent(event);
    document.documentElement.removeEventListener(type, atTop);
    return anywhere ? event.defaultPrevented : (isTakenInside ?? event.defaultPrevented);
  }

  // A cover that was there before the drag is no part of the zone, but one that the drag brings up is.
  const under = () => ('point' in found && elementAt(point)) || element;
  const entered = under();
  send('dragenter', entered);
  await nextFrame();
  const zone = under();
  if (zone !== entered) send('dragenter', zone);
  const isWelcome = send('dragover', zone) || zone.matches(':read-write');
  if (isWelcome && send('drop', zone)) return true;
  send('dragleave', zone);
  return false;
}
