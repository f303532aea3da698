// The timeline entries that Chrome has kept since the document began to load.

export interface Paint extends PerformanceEntry {
  element: Element | null;
  url: string;
}

export interface Shift extends PerformanceEntry {
  value: number;
  hadRecentInput: boolean;
  sources: { node: Node | null; previousRect: DOMRect; currentRect: DOMRect }[];
}

export interface Interaction extends PerformanceEventTiming {
  interactionId: number;
}

export interface LongFrame extends PerformanceEntry {
  scripts: { duration: number; sourceURL: string; sourceFunctionName: string; invoker: string }[];
}

export interface Resource extends PerformanceResourceTiming {
  renderBlockingStatus: string;
}

interface Kinds {
  'largest-contentful-paint': Paint;
  'layout-shift': Shift;
  'long-animation-frame': LongFrame;
  'first-input': Interaction;
  event: Interaction;
  longtask: PerformanceEntry;
  navigation: PerformanceNavigationTiming;
  paint: PerformanceEntry;
  resource: Resource;
}

export function entries<Kind extends keyof Kinds>(type: Kind): Kinds[Kind][] {
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const found = observer.takeRecords();
  observer.disconnect();
  return found as Kinds[Kind][];
}
