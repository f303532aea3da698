// Roles after https://www.w3.org/TR/html-aam-1.0/, and as Chrome has them where the two differ.

import { flatClosest } from './tree.ts';

const words = (list: string) => new Set(list.split(/\s+/));

/** Roles that a person operates. */
export const CONTROL_ROLES = words(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option
  radio searchbox slider spinbutton switch tab textbox treeitem`);

const OTHER_ROLES = words(`alert alertdialog application article banner blockquote caption cell code columnheader
  complementary contentinfo definition deletion dialog document emphasis feed figure form grid gridcell group heading img
  insertion list listitem log main mark marquee math menu menubar meter navigation note paragraph progressbar radiogroup
  region row rowgroup rowheader scrollbar search separator status strong subscript superscript table tablist tabpanel
  term time timer toolbar tooltip tree treegrid`);

const SYNONYMS = new Map(
  Object.entries({
    image: 'img',
    directory: 'list',
    'doc-backlink': 'link',
    'doc-biblioref': 'link',
    'doc-glossref': 'link',
    'doc-noteref': 'link',
  }),
);

const ROLE_OF_TAG = new Map(
  Object.entries({
    article: 'article',
    aside: 'complementary',
    blockquote: 'blockquote',
    button: 'button',
    caption: 'caption',
    dd: 'definition',
    del: 'deletion',
    details: 'group',
    dialog: 'dialog',
    dt: 'term',
    fieldset: 'group',
    figure: 'figure',
    form: 'form',
    h1: 'heading',
    h2: 'heading',
    h3: 'heading',
    h4: 'heading',
    h5: 'heading',
    h6: 'heading',
    hr: 'separator',
    ins: 'insertion',
    li: 'listitem',
    main: 'main',
    math: 'math',
    menu: 'list',
    meter: 'meter',
    nav: 'navigation',
    ol: 'list',
    optgroup: 'group',
    option: 'option',
    output: 'status',
    p: 'paragraph',
    progress: 'progressbar',
    s: 'deletion',
    search: 'search',
    table: 'table',
    td: 'cell',
    textarea: 'textbox',
    tr: 'row',
    ul: 'list',
  }),
);

/** Any other type is a text box. */
const ROLE_OF_INPUT = new Map(
  Object.entries({
    button: 'button',
    checkbox: 'checkbox',
    file: 'button',
    hidden: '',
    image: 'button',
    number: 'spinbutton',
    radio: 'radio',
    range: 'slider',
    reset: 'button',
    search: 'searchbox',
    submit: 'button',
  }),
);

export const isRole = (word: string): boolean => CONTROL_ROLES.has(word) || OTHER_ROLES.has(word);

/** The element's role, or '' for none. */
export function roleOf(element: Element): string {
  const declared = element.getAttribute('role');
  if (!declared) return nativeRole(element);
  for (const token of declared.toLowerCase().split(/\s+/)) {
    const role = SYNONYMS.get(token) ?? token;
    if (isRole(role)) return role;
    if (role === 'none' || role === 'presentation' || role === 'generic') {
      // What takes the focus cannot give up its role.
      return (element as HTMLElement).tabIndex >= 0 ? nativeRole(element) : '';
    }
  }
  return nativeRole(element);
}

function nativeRole(element: Element): string {
  const tag = element.localName;
  switch (tag) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') || element.hasAttribute('xlink:href') ? 'link' : '';
    case 'input': {
      const { type, list } = element as HTMLInputElement;
      return list && /^(text|search|email|tel|url|number)$/.test(type)
        ? 'combobox'
        : (ROLE_OF_INPUT.get(type) ?? 'textbox');
    }
    case 'select': {
      const { multiple, size } = element as HTMLSelectElement;
      return multiple || size > 1 ? 'listbox' : 'combobox';
    }
    case 'summary':
      return element.parentElement?.localName === 'details' ? 'button' : '';
    case 'img':
      return element.getAttribute('alt') === '' && !isLabelled(element) ? '' : 'img';
    case 'svg':
      return 'img';
    case 'header':
    case 'footer':
      if (flatClosest(element, 'article, aside, main, nav, section, [role=main], [role=article]')) return '';
      return tag === 'header' ? 'banner' : 'contentinfo';
    case 'section':
      return isLabelled(element) ? 'region' : '';
    case 'th':
      return headsRow(element) ? 'rowheader' : 'columnheader';
    case 'td':
      return element.closest('table')?.role?.endsWith('grid') ? 'gridcell' : 'cell';
    default:
      return isEditingHost(element) ? 'textbox' : (ROLE_OF_TAG.get(tag) ?? '');
  }
}

function headsRow(header: Element): boolean {
  const scope = header.getAttribute('scope');
  if (scope) return scope.startsWith('row');
  return [header.previousElementSibling, header.nextElementSibling].some(
    (cell) => cell?.localName === 'td' && cell.firstChild,
  );
}

const isLabelled = (element: Element) => element.matches('[aria-label], [aria-labelledby], [title]');

/** The outermost element of a rich text editor. */
export function isEditingHost(element: Element): boolean {
  if (!element.hasAttribute('contenteditable')) return element.localName === 'body' && document.designMode === 'on';
  return (element as HTMLElement).isContentEditable && !element.parentElement?.isContentEditable;
}

export function isDisabled(element: Element): boolean {
  if (element.matches(':disabled')) return true;
  return flatClosest(element, '[aria-disabled]')?.getAttribute('aria-disabled') === 'true';
}
