// Tells a page's content from what its site puts around it. It only takes away what is marked as such, and never
// scores prose: an inbox or a dashboard has none.

import { isPart, newPart, type Part, visitParts } from './parts.ts';

const AROUND_ROLES = /^(navigation|banner|contentinfo|complementary|search|menubar)$/;
const AROUND_NAMES =
  /(^|[\s_-])(nav|navbar|navbox|navigation|menu|sidebar|footer|masthead|breadcrumbs?|toc|share|social|related|editsection)($|[\s_-])/i;
const CONSENT_NAMES = /cookie-?(banner|bar|notice|consent)|consent-?(banner|bar)/i;
/** Below this share of the page's text outside links, a `main` or an `article` is not where the content is. */
const LEAST_MAIN = 0.25;
const LEAST_ARTICLE = 0.6;

const roleOf = ({ element }: Part) => element.getAttribute('role') ?? '';
const prose = ({ chars, linkChars }: Part) => chars - linkChars;
const isMain = (part: Part) => part.tag === 'main' || roleOf(part) === 'main';
const isNotice = (part: Part) => part.tag === 'dialog' || /^(alert|dialog|alertdialog)$/.test(roleOf(part));

function outermost(top: Part, matches: (part: Part) => boolean): Part[] {
  const found: Part[] = [];
  visitParts(top, (part) => !(matches(part) && found.push(part)));
  return found;
}

/** Changes `page`. Returns its content, and how many characters that leaves out. */
export function mainContent(page: Part): { content: Part; omitted: number } {
  const all = page.chars;
  prune(page, all, false);
  const holds = (parts: Part[], share: number) =>
    parts.some(({ chars, needsLines }) => chars > 0 || needsLines) &&
    parts.reduce((sum, part) => sum + prose(part), 0) >= prose(page) * share;
  const mains = outermost(page, isMain);
  const articles = outermost(page, ({ tag }) => tag === 'article');
  const chosen = new Set(
    holds(mains, LEAST_MAIN) ? mains : articles.length === 1 && holds(articles, LEAST_ARTICLE) ? articles : [],
  );
  if (chosen.size === 0) return { content: page, omitted: all - page.chars };

  const content = newPart('div', page.element, true);
  for (const part of outermost(page, (part) => chosen.has(part) || part.tag === 'h1' || isNotice(part))) {
    content.children.push(part);
    content.chars += part.chars;
  }
  return { content, omitted: all - content.chars };
}

function prune(parent: Part, all: number, inContent: boolean): void {
  for (const [index, part] of parent.children.entries()) {
    if (!isPart(part) || part.tag === 'pre' || part.chars === 0) continue;
    const { chars, linkChars } = part;
    // What holds most of the page is its content, whatever it is called.
    const goes = isAround(part, inContent) && (chars < all / 2 || isBesideMain(part, inContent, all));
    if (goes) {
      const kept = newPart('div', part.element, part.isBlock);
      for (const heading of outermost(part, (inner) => inner.tag === 'h1' && prose(inner) > 0)) {
        kept.children.push(heading);
        kept.chars += heading.chars;
      }
      parent.children[index] = kept;
    } else if (part.hasBlocks || /^h\d$/.test(part.tag)) {
      prune(part, all, inContent || isMain(part) || /^(article|section|table)$/.test(part.tag) || isNotice(part));
    }
    const now = parent.children[index] as Part;
    parent.chars -= chars - now.chars;
    parent.linkChars -= linkChars - now.linkChars;
  }
}

const isBesideMain = (part: Part, inContent: boolean, all: number) =>
  !inContent && part.chars < all && part.tag === 'nav' && document.querySelector('main, [role=main]') !== null;

function isAround(part: Part, inContent: boolean): boolean {
  const { tag, element, chars, linkChars } = part;
  if (tag === 'a' || tag === 'body' || tag === 'html' || isMain(part)) return false;
  const role = roleOf(part);
  const isLinks = linkChars >= chars * 0.5;
  const isLandmark = tag === 'nav' || AROUND_ROLES.test(role) || (!inContent && /^(header|footer|aside)$/.test(tag));
  // A side panel of figures or messages is content, and so is a header that sums the page up.
  const mustBeLinks =
    tag === 'aside' || role === 'complementary' || (tag === 'header' && !part.element.querySelector('nav'));
  const names = `${element.getAttribute('id') ?? ''} ${element.getAttribute('class') ?? ''}`;
  const isMarked =
    (isLandmark && (isLinks || !mustBeLinks)) || (isLinks && AROUND_NAMES.test(names)) || CONSENT_NAMES.test(names);
  return isMarked && outermost(part, isMain).length === 0;
}
