import { held } from '../host.ts';

const slots = new Map<string, { index: number; value: unknown }>();

/** Puts `value` where the server can take it and returns its index. Each purpose reuses one place. */
export function hold(purpose: string, value: unknown): number {
  const slot = slots.get(purpose);
  const index = slot && slot.index < held.length && held[slot.index] === slot.value ? slot.index : held.length;
  held[index] = value;
  slots.set(purpose, { index, value });
  return index;
}
