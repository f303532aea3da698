// Exits with 0 when a folder's node_modules holds the versions that its package.json names.   node FILE FOLDER
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const manifest = (...path) => {
  const file = join(process.argv[2], ...path, 'package.json');
  return existsSync(file) ? JSON.parse(readFileSync(file)) : {};
};
const { dependencies, devDependencies } = manifest();
const wanted = Object.entries({ ...dependencies, ...devDependencies });
process.exitCode = wanted.every(([name, version]) => manifest('node_modules', name).version === version) ? 0 : 1;
