// Bundles the TypeScript.   node bundle.mjs REPOSITORY OUT
// Each file in an `entries` folder is one bundle. Packages come from the node_modules beside or above this file.
import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join, resolve } from 'node:path';
import { build } from 'esbuild';

const [repository, out] = process.argv.slice(2).map((path) => resolve(path));
const shared = {
  bundle: true,
  target: 'chrome125',
  nodePaths: createRequire(import.meta.url).resolve.paths('esbuild'),
};

function emptied(folder) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

function entriesOf(project) {
  const folder = join(repository, project, 'src/entries');
  return readdirSync(folder).map((file) => join(folder, file));
}

// The extension stays readable: people inspect what they load into their browser.
const extension = emptied(join(out, 'extension'));
cpSync(join(repository, 'extension/static'), extension, { recursive: true });
await build({ ...shared, entryPoints: entriesOf('extension'), outdir: extension, format: 'iife' });

// A page bundle is one expression whose value is the entry's default export, so it leaves no global behind.
const page = emptied(join(out, 'page'));
for (const entry of entriesOf('snapshot-js')) {
  const contents = `import value from ${JSON.stringify(entry)}; exported = value;`;
  const options = { stdin: { contents, resolveDir: repository }, format: 'iife', minify: true, write: false };
  const [{ text }] = (await build({ ...shared, ...options })).outputFiles;
  const name = basename(entry, '.ts');
  // Processes share the page script, so only the first to reach a document installs it.
  const once = name === 'isolated' ? 'Object.hasOwn(globalThis,"devBrowser")?0:' : '';
  writeFileSync(join(page, `${name}.js`), `${once}(exported=>{${text}return exported})()`);
}
