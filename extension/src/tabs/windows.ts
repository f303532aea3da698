// A window's bounds, in the terms of CDP's Browser domain.
import type { Calls } from '../link/protocol.ts';

export async function changeWindow({ windowId, bounds, contents }: Calls['window']) {
  if (bounds) {
    const { windowState: state, left, top, width, height } = bounds;
    await chrome.windows.update(windowId, { state, left, top, width, height });
  }
  if (contents.width || contents.height) {
    const [outer, [inner]] = await Promise.all([
      chrome.windows.get(windowId),
      chrome.tabs.query({ windowId, active: true }),
    ]);
    const withFrame = (side: 'width' | 'height') =>
      contents[side] ? contents[side] + (outer[side] ?? 0) - (inner?.[side] ?? 0) : undefined;
    await chrome.windows.update(windowId, { width: withFrame('width'), height: withFrame('height') });
  }
  const { left, top, width, height, state } = await chrome.windows.get(windowId);
  return { windowId, bounds: { left, top, width, height, windowState: state } };
}
