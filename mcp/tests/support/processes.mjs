// What Linux says of a process.
import { readdirSync, readFileSync } from 'node:fs';

function stat(pid) {
  try {
    const [state, parent, group, session] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
    return { state, parent: Number(parent), group: Number(group), session: Number(session) };
  } catch {
    return undefined;
  }
}

export const isRunning = (pid) => !['Z', undefined].includes(stat(pid)?.state);

export const sessionOf = (pid) => stat(pid)?.session;

/** Its parent, that one's parent, and so on. */
export function ancestorsOf(pid) {
  const parent = stat(pid)?.parent;
  return parent ? [parent, ...ancestorsOf(parent)] : [];
}

export function argumentsOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
  } catch {
    return [];
  }
}

export const descendantsOf = (pid) =>
  readdirSync('/proc')
    .map(Number)
    .filter((other) => other && ancestorsOf(other).includes(pid));
