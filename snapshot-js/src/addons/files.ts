// What `upload`, `download` and `storage` need from the page.

import { allRoots, isSecret } from '../core.ts';
import { dropFiles, holdCarrier } from '../files/drop.ts';
import { checkInput, opening } from '../files/inputs.ts';
import { saveFromPage, sourceOf } from '../files/sources.ts';
import { changeStorage, readStorage } from '../files/storage.ts';

/** For the server to hide in logs and files. */
function passwords(): string[] {
  const fields = [...allRoots()].flatMap((root) => [...root.querySelectorAll('input')]);
  return fields.filter((field) => field.value && isSecret(field)).map((field) => field.value);
}

export default {
  changeStorage,
  checkInput,
  dropFiles,
  holdCarrier,
  opening,
  passwords,
  readStorage,
  saveFromPage,
  sourceOf,
};
