// The signs that a page is a sign-in wall, which the server weighs. This runs after every navigation, so each step
// looks at a bounded part of the page.

import { discoverHidden } from '../dom/discovery.ts';
import { shadowRootOf } from '../dom/shadow-roots.ts';
import { flatClosest } from '../dom/tree.ts';
import { isSeen } from '../dom/visibility.ts';
import type { Host } from '../host.ts';

const SIGN_IN =
  /\b(sign|log)[ -]?(in|on)\b|single sign|authenticat|two-(factor|step)|anmeld|einloggen|connexion|connecter|iniciar sesi|accedi|entrar|inloggen|войти|вход|ログイン|登录|登入|로그인/i;
const SIGN_OUT = /^(sign|log) ?(out|off)$|^abmelden|déconne|cerrar sesi/i;
const NEW_PASSWORD =
  /(change|reset|set|update|new|choose) (a |your )?(new )?password|sign ?up|register|create (an |your )?account/i;
const PROVIDER = /(continue|sign in|log in) (with|using|via) \w|\bSSO\b/i;
const DEMAND =
  /(sign|log) ?in to (continue|view|see|access|read)|(must|need to|have to|please) (be )?(sign|log)(g?ed)? ?in|session (has )?(expired|timed out)|(authentication|login|sign-in) (is )?required/i;
const AROUND = 'nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo]';
const MODAL = ':modal, [aria-modal=true]';
/** A wall with no password field is a small page. */
const MOST_ELEMENTS = 1500;
const MOST_INPUTS = 100;
const MUCH_TEXT = 1500;
const SOME_TEXT = 150;

function look(): string[] {
  const signs = new Set<string>();
  const inputs: HTMLInputElement[] = [];
  const all = document.getElementsByTagName('input');
  for (let index = 0; index < MOST_INPUTS && all[index]; index++) inputs.push(all[index] as HTMLInputElement);
  const password = inputs.find((input) => input.type === 'password' && isSeen(input));
  if (!password && document.getElementsByTagName('*')[MOST_ELEMENTS]) return [];

  const modal = password && flatClosest(password, MODAL);
  const scopes: Node[] = [modal ?? document.body ?? document];
  let [chars, budget] = [0, MOST_ELEMENTS * 2];
  const fields = new Set<HTMLInputElement>(password ? [password] : []);
  for (const scope of scopes) {
    const walker = document.createTreeWalker(scope, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node: Node | null = scope; node && budget-- > 0 && chars < MUCH_TEXT; node = walker.nextNode()) {
      if (node instanceof Text) chars += readText(node, signs);
      if (!(node instanceof Element)) continue;
      const root = shadowRootOf(node);
      if (root) scopes.push(root);
      if (node instanceof HTMLInputElement && node.type !== 'hidden' && isSeen(node)) fields.add(node);
      if (node instanceof HTMLIFrameElement && node.clientHeight > 100) signs.add('frame');
    }
  }
  if (SIGN_IN.test(document.title)) signs.add('heading');
  const isBeside = readFields([...fields], signs);
  if (chars >= MUCH_TEXT || budget <= 0 || (isBeside && chars > SOME_TEXT)) signs.add('content');
  return [...signs];
}

/** Returns how much content the text adds. */
function readText({ data, parentElement: parent }: Text, signs: Set<string>): number {
  const text = data.trim();
  if (!text || !parent?.checkVisibility({ visibilityProperty: true })) return 0;
  const isAround = parent.closest(AROUND) !== null;
  if (text.length < 200 && DEMAND.test(text)) signs.add('demand');
  if (text.length < 60 && parent.closest('a, button, [role=button]')) {
    if (SIGN_OUT.test(text)) signs.add('signOut');
    else if (!isAround && PROVIDER.test(text)) signs.add('provider');
    else if (!isAround && SIGN_IN.test(text)) signs.add('button');
  } else if (text.length < 80 && parent.closest('h1, h2, h3, legend, [role=heading]')) {
    if (SIGN_IN.test(text)) signs.add('heading');
    else if (NEW_PASSWORD.test(text)) signs.add('newHeading');
  }
  return isAround ? 0 : text.length;
}

/** Returns whether the password field stands beside the content, in a header or a side bar. */
function readFields(all: HTMLInputElement[], signs: Set<string>): boolean {
  const about = (input: HTMLInputElement) =>
    `${input.type} ${input.name} ${input.id} ${input.getAttribute('autocomplete')}`;
  const passwords = all.filter(({ type }) => type === 'password');
  const isNew = (input: HTMLInputElement) => /new|confirm|repeat/i.test(about(input));
  // A page may offer one form to sign in and another to sign up.
  const alone = passwords.filter(({ form }) => passwords.filter((other) => other.form === form).length === 1);
  const hasNewHeading = signs.delete('newHeading');
  // Sign-in forms ask for a new password to keep browsers from filling it in, so the heading has the last word.
  const password = alone.find((input) => signs.has('heading') || !(isNew(input) || hasNewHeading));
  if (passwords.length > 0) signs.add(password ? 'password' : 'newPassword');

  const fields = all.filter(
    ({ type, form }) => /^(text|email|tel|number|url)$/.test(type) && (!password || form === password.form),
  );
  if (fields.some((input) => /one-time|otp|2fa|mfa|verification.?code/i.test(about(input)))) signs.add('code');
  else if (fields.length > 2) signs.add('otherFields');
  else if (fields.some((input) => password || /email|user|login|identifier/i.test(about(input)))) signs.add('account');
  if (all.some(({ type, value }) => type === 'submit' && SIGN_IN.test(value))) signs.add('button');
  return flatClosest(password ?? null, AROUND) !== null;
}

export const authMethods = {
  /** `thorough` takes the time to find closed shadow roots. */
  async signInSigns({ thorough }: { thorough: boolean }, host: Host): Promise<string[]> {
    if (thorough) await discoverHidden(host, [document], 0);
    return look();
  },
};
