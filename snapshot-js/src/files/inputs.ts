// Finds the file input behind a target, and checks that it would take the files from a person.

import {
  type Attempt,
  closestFlat,
  describe,
  type ElementId,
  elementOf,
  flatChildren,
  type Host,
  handleOf,
  isControl,
  PageError,
  quote,
} from '../core.ts';

/** How a target takes files: through an input, by a click, or most likely by a drop. */
type Opening = { input: ElementId } | { control: object } | { area: object };

const isFileInput = (node: Node | null | undefined): node is HTMLInputElement =>
  node instanceof HTMLInputElement && node.type === 'file';

const inputsUnder = (node: Node): HTMLInputElement[] =>
  isFileInput(node) ? [node] : flatChildren(node).flatMap(inputsUnder);

export async function opening({ target }: { target: ElementId }, host: Host): Promise<Attempt<Opening>> {
  const element = await elementOf(target, host);
  const labelled = element.closest('label')?.control;
  const inputs = isFileInput(labelled) && !isFileInput(element) ? [labelled] : inputsUnder(element);
  const [input] = inputs;
  if (input && inputs.length === 1) {
    if (input.matches(':disabled')) return { wait: `${await describe(input, host)} is disabled` };
    return { ready: { input: handleOf(input) } };
  }
  if (input) {
    const all = await Promise.all(inputs.slice(0, 8).map((each) => describe(each, host)));
    throw new PageError('AMBIGUOUS', `The target holds ${inputs.length} file inputs. Use a ref.\n${all.join('\n')}`);
  }
  const control = closestFlat(element, isControl);
  const isEditor = control?.matches(':read-write');
  return { ready: control && !isEditor ? { control: {} } : { area: {} } };
}

function accepts(input: HTMLInputElement, name: string, type: string): boolean {
  const wishes = input.accept.toLowerCase().match(/[^\s,]+/g) ?? ['*/*'];
  const fits = (wish: string) => {
    if (wish.startsWith('.')) return name.toLowerCase().endsWith(wish);
    return wish.endsWith('/*') ? wish === '*/*' || type.startsWith(wish.slice(0, -1)) : type === wish;
  };
  return wishes.some(fits);
}

export async function checkInput(
  { names, types }: { names: string[]; types: string[] },
  host: Host,
  input: HTMLInputElement,
): Promise<{ label: string; warning?: string }> {
  const label = input.checkVisibility() ? await describe(input, host) : 'the file input';
  if (input.webkitdirectory) {
    throw new PageError('NOT_ACTIONABLE', `Nothing was uploaded: ${label} takes a whole folder. Ask the user.`);
  }
  if (names.length > 1 && !input.multiple) {
    throw new PageError('BAD_ARGUMENT', `Nothing was uploaded: ${label} takes one file. Give one at a time.`);
  }
  const unfit = names.find((name, index) => !accepts(input, name, types[index] ?? ''));
  return { label, warning: unfit && `It asks for ${quote(input.accept)}, so the site may refuse ${quote(unfit)}.` };
}
