// The page's content in the formats of `read`.

import {
  allRoots,
  discoverHidden,
  type ElementId,
  elementOf,
  type Host,
  inOnePass,
  isSecret,
  withoutSecrets,
} from '../core.ts';
import { fileContent } from '../read/files.ts';
import { forms } from '../read/forms.ts';
import { Frames, type Pieces } from '../read/frames.ts';
import { cleanHtml, rawHtml } from '../read/html.ts';
import { links, tables } from '../read/lists.ts';
import { mainContent } from '../read/main-content.ts';
import { partsOf } from '../read/parts.ts';
import { prose } from '../read/prose.ts';
import { rendering } from '../read/rendering.ts';

interface Request {
  format: 'markdown' | 'text' | 'html' | 'raw' | 'links' | 'forms' | 'tables';
  isWhole: boolean;
  withTyped: boolean;
  root?: ElementId;
}

interface Reading extends Pieces {
  title: string;
  /** How many characters lie outside the main content. */
  omitted: number;
}

async function readContent({ format, isWhole, withTyped, root }: Request, host: Host): Promise<Reading> {
  const frames = new Frames();
  const reading = (text: string, isVerbatim: boolean, omitted = 0) => ({
    ...frames.split(text, isVerbatim),
    title: withoutSecrets(document.title),
    omitted,
  });
  const file = root ? undefined : fileContent();
  if (file !== undefined || !document.documentElement) return reading(file ?? '', true);

  const top = root ? await elementOf(root, host) : document.documentElement;
  await discoverHidden(host, [document], 0);
  // A password is masked wherever it is repeated, so all must be known first.
  for (const scope of allRoots()) scope.querySelectorAll('input, textarea').forEach(isSecret);
  if (format === 'raw') return reading(rawHtml(top, frames), true);

  const page = inOnePass(() => partsOf(top, withTyped));
  const { content, omitted } = isWhole ? { content: page, omitted: 0 } : mainContent(page);
  const writers = {
    markdown: () => prose(content, true, frames),
    text: () => prose(content, false, frames),
    html: () => cleanHtml(content, frames).trim(),
    links: () => links(content, frames),
    tables: () => tables(content, frames),
    forms: () => forms(content, frames, host),
  };
  return reading(await writers[format](), false, omitted);
}

export default { readContent, rendering };
