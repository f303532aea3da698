// What differs between editors. One that is not listed is given only input that any editor understands.

export interface Kind {
  name: string;
  selector: string;
  /** It takes the browser's own editing commands into its model. */
  followsDom: boolean;
  /** Its undo history and change events wait for a key. */
  wantsKey: boolean;
  /** It makes paragraphs of typed line breaks, and not of pasted ones. */
  typesLines: boolean;
  /** It keeps a paragraph's kind on the break that ends it, so that deleting or pasting a break needs care. */
  kindIsOnBreak: boolean;
  /** The tags that it needs in place of those that it does not know. */
  tags: Record<string, string>;
  /** Spells HTML so that its blocks go in ahead of the paragraph at the caret, and do not melt into it. */
  asBlocks?: (html: string) => string;
  /** Goes before pasted HTML, which would else be taken for plain text if it has only paragraphs. */
  marker?: string;
}

const USUAL = {
  followsDom: true,
  wantsKey: false,
  typesLines: false,
  kindIsOnBreak: false,
  tags: { del: 's', strike: 's' },
};

const KINDS: Kind[] = [
  {
    ...USUAL,
    name: 'ProseMirror',
    selector: '.ProseMirror',
    asBlocks: (html) => html.replace(/^\s*<\w+/, '$& data-pm-slice="0 0 []"'),
  },
  {
    ...USUAL,
    name: 'Quill',
    selector: '.ql-editor',
    kindIsOnBreak: true,
    asBlocks: (html) => `${html}<p><br></p>`,
    tags: { ...USUAL.tags, th: 'td' },
  },
  { ...USUAL, name: 'Lexical', selector: '[data-lexical-editor]', followsDom: false },
  {
    ...USUAL,
    name: 'TinyMCE',
    selector: '.mce-content-body',
    wantsKey: true,
    typesLines: true,
    asBlocks: (html) => html,
    marker: '<!-- x-tinymce/html -->',
  },
];

const OTHER: Kind = { ...USUAL, name: 'contenteditable', selector: '*', followsDom: false };

export const kindOf = (root: Element): Kind => KINDS.find(({ selector }) => root.matches(selector)) ?? OTHER;

/** What editors draw in a document without its being part of it. */
export const FURNITURE =
  'script, style, template, .ProseMirror-separator, .ProseMirror-widget, .ql-ui, [data-mce-bogus=all], [data-lexical-cursor], img[data-lexical-linebreak], img[data-lexical-managed-linebreak], [data-slate-placeholder]';

const READ_ONLY = '[aria-readonly=true], [aria-disabled=true], .mce-content-readonly';

export const isEditable = (root: HTMLElement): boolean => root.isContentEditable && !root.matches(READ_ONLY);

/** Whether the editor says that it has more rows than it shows, or stands a blank in for them. */
export function isPartlyRendered(root: HTMLElement): boolean {
  const counted = [root, ...root.querySelectorAll('[aria-rowcount]')].some((list) => {
    const rows = Number(list.ariaRowCount ?? 0);
    return rows < 0 || rows > Math.max(list.querySelectorAll('tr, [role=row]').length, list.childElementCount);
  });
  const isSpacer = (element: Element) =>
    element.matches('div:not(:has(img, svg, canvas, video, iframe, br))') &&
    !element.textContent.trim() &&
    element.clientHeight > 400;
  return counted || [...root.children].some(isSpacer) || root.querySelector('.cm-gap') !== null;
}

/** This document, and those around it that can be reached: a framed editor has its toolbar outside. */
export function surroundings(): Document[] {
  const documents = [document];
  for (let frame = frameElement; frame; frame = frame.ownerDocument.defaultView?.frameElement ?? null) {
    documents.push(frame.ownerDocument);
  }
  return documents;
}

export const around = (selector: string): HTMLElement[] =>
  surroundings()
    .flatMap((each) => [...each.querySelectorAll<HTMLElement>(selector)])
    .filter((element) => element.checkVisibility({ visibilityProperty: true }));
