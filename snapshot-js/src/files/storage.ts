// Local and session storage, which this world shares with the page's.

import { PageError } from '../core.ts';

type Area = 'local' | 'session';

/** More than a list shows, so that a password at the cut is still recognised. */
const LISTED_LENGTH = 1200;

function storageOf(area: Area): Storage {
  try {
    return area === 'local' ? localStorage : sessionStorage;
  } catch {
    throw new PageError('NOT_PERMITTED', 'This page has no storage: it is sandboxed, or its site data is blocked.');
  }
}

export function readStorage({ area, name }: { area: Area; name: string | null }): [string, string, number][] {
  const storage = storageOf(area);
  const keys = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '');
  const wanted = keys.filter((key) => name === null || key === name).sort();
  return wanted.map((key) => {
    const value = storage.getItem(key) ?? '';
    return [key, name === null ? value.slice(0, LISTED_LENGTH) : value, value.length];
  });
}

interface Change {
  area: Area;
  action: 'set' | 'delete' | 'clear';
  name: string;
  value: string;
}

/** Returns how many items were removed. */
export function changeStorage({ area, action, name, value }: Change): number {
  const storage = storageOf(area);
  const before = storage.length;
  if (action === 'clear') storage.clear();
  else if (action === 'delete') storage.removeItem(name);
  else {
    try {
      storage.setItem(name, value);
    } catch {
      throw new PageError('TOO_LARGE', "The value does not fit in the site's storage. Delete something first.");
    }
  }
  return Math.max(before - storage.length, 0);
}
