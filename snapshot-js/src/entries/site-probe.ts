// Says which plugins' selectors fit this frame, and which tools it has registered. It is sent after every navigation.
import { allRoots } from '../dom/shadow-roots.ts';
import { matching } from '../plugins/places.ts';
import { pageTools } from '../plugins/webmcp.ts';

const MOST = 100;

const withFrames = (top: Document): Document[] => [
  top,
  ...[...top.querySelectorAll('iframe')].flatMap((frame) =>
    frame.contentDocument ? withFrames(frame.contentDocument) : [],
  ),
];

const labelOf = (element: Element) =>
  `${element.ariaLabel ?? ''} ${element.textContent.slice(0, 200)}`.replace(/\s+/g, ' ').trim().toWellFormed();

export default async (selectors: string[], isThorough: boolean) => {
  const roots = isThorough ? allRoots() : withFrames(document);
  const matches = selectors.map((selector) => {
    try {
      return selector ? matching(selector, roots).slice(0, MOST).map(labelOf) : [];
    } catch {
      return null;
    }
  });
  const tools = (await pageTools())
    .filter((tool) => !isThorough || tool.window === window)
    .map(({ name, description, inputSchema = {} }) => ({ name, description, inputSchema }));
  return JSON.stringify({ matches, tools }, (_, value) => (typeof value === 'string' ? value.toWellFormed() : value));
};
