// Forms, and the one that both pages have.
import { runIn } from './worker.ts';

/** Makes a form run `act` in place of being sent. */
export function onSubmit(
  id: string,
  act: (field: (name: string) => HTMLInputElement, choice: string) => unknown,
): void {
  const form = document.forms.namedItem(id) as HTMLFormElement;
  form.onsubmit = (event) => {
    event.preventDefault();
    act((name) => form.elements.namedItem(name) as HTMLInputElement, event.submitter?.getAttribute('value') ?? '');
  };
}

export function offerPairing(): void {
  onSubmit('pair-form', async (field) => {
    if (await runIn('pair-outcome', 'pair', field('code').value)) field('code').value = '';
  });
}
