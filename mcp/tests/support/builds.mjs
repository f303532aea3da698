// Makes the extension's folder look like that of another release.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const pairingOf = (machine) => JSON.parse(readFileSync(join(machine.extension, 'pairing.json')));

/** Changes only what the pairing file says of the folder. */
export const claimBuild = (machine, build) =>
  writeFileSync(join(machine.extension, 'pairing.json'), JSON.stringify({ ...pairingOf(machine), build }));

/** The worker of this build has `globalThis.release`. */
export function becomeRelease(machine, version) {
  const worker = join(machine.extension, 'worker.js');
  const [, digest] = pairingOf(machine).build.split('+');
  const other = [...digest].reverse().join('');
  writeFileSync(worker, `${readFileSync(worker, 'utf8').replaceAll(digest, other)};globalThis.release = '${version}'`);
  claimBuild(machine, `${version}+${other}`);
}
