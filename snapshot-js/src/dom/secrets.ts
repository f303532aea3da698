// Passwords stay out of everything that leaves the page, also once the page has revealed them.

export const MASK = '••••';
/** Masking anything shorter would mangle ordinary text. The field's own value is masked at any length. */
const SHORTEST = 4;
/** A shorter one of letters alone is masked only as a whole word, since it may be a part of ordinary ones. */
const DISTINCTIVE = 8;
const MOST_KEPT = 64;

/** Tells the server, which must hide it in requests and later pages. It exists in this world only. */
declare const devBrowserSecret: ((secret: string) => void) | undefined;

const watchedRoots = new WeakSet<Node>();
const secretFields = new WeakSet<Element>();
/** Longest first, so that no secret is left half masked by another that it contains. */
let secrets: string[] = [];
const inOrderOfArrival = new Set<string>();
let version = 0;

const reveals = new MutationObserver(noteReveals);

function noteReveals(records: MutationRecord[]): void {
  for (const { target, oldValue } of records) {
    if (oldValue?.toLowerCase() === 'password') secretFields.add(target as Element);
  }
}

/** Notices password fields under `root` that turn into text fields, and passwords that a person types. */
export function watchSecrets(root: Document | ShadowRoot): void {
  if (watchedRoots.has(root)) return;
  watchedRoots.add(root);
  reveals.observe(root, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
  root.addEventListener('change', noteChange, true);
  // A password that the page filled in causes no change, so it is looked for when a form may be sent.
  const noteAll = () => root.querySelectorAll('input[type=password i]').forEach(isSecret);
  for (const type of ['click', 'formdata']) root.addEventListener(type, noteAll, true);
}

function noteChange({ target }: Event): void {
  if (target instanceof HTMLInputElement) isSecret(target);
}

watchSecrets(document);

/** Whether the element is, or ever was, a password field. If so, its present value is remembered. */
export function isSecret(element: Element): boolean {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement)) return false;
  noteReveals(reveals.takeRecords());
  if (!secretFields.has(element) && !hidesItsText(element)) return false;
  secretFields.add(element);
  rememberSecret(element.value);
  return true;
}

function hidesItsText(field: HTMLInputElement | HTMLTextAreaElement): boolean {
  if (field.type === 'password') return true;
  if (!/^(text|tel|number|textarea)$/.test(field.type)) return false;
  if (/(current|new)-password/.test(field.getAttribute('autocomplete') ?? '')) return true;
  // A field that was revealed before this script arrived is known only by what the page calls it.
  if (field.type === 'text' && [field.name, field.id].some((name) => /pass(word|wd|phrase)\]?$/i.test(name)))
    return true;
  return /disc|circle|square/.test(getComputedStyle(field).getPropertyValue('-webkit-text-security'));
}

export function rememberSecret(text: string): void {
  for (const form of [text, text.replace(/\s+/g, ' ').trim()]) {
    if (form.length < SHORTEST || inOrderOfArrival.has(form)) continue;
    inOrderOfArrival.add(form);
    if (inOrderOfArrival.size > MOST_KEPT) inOrderOfArrival.delete(inOrderOfArrival.values().next().value as string);
    secrets = [...inOrderOfArrival].sort((a, b) => b.length - a.length);
    version++;
    if (typeof devBrowserSecret === 'function') devBrowserSecret(form.toWellFormed());
  }
}

/** Rises with each new secret: text that was masked before then may still hold it. */
export const secretsVersion = (): number => version;

export function withoutSecrets(text: string): string {
  let masked = text;
  for (const secret of secrets) {
    masked = masked.replaceAll(secret, (_, start: number, whole: string) => {
      const neighbours = (whole[start - 1] ?? '') + (whole[start + secret.length] ?? '');
      return secret.length < DISTINCTIVE && /^[a-z]+$/i.test(secret) && /[a-z]/i.test(neighbours) ? secret : MASK;
    });
  }
  return masked;
}
