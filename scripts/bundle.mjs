// Bundles the TypeScript.   node bundle.mjs REPOSITORY OUT
// Each file in an `entries` or `addons` folder is one bundle. Packages come from the node_modules beside or above this file.
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join, resolve } from 'node:path';
import esbuild from 'esbuild';

const [repository, out] = process.argv.slice(2).map((path) => resolve(path));
const shared = {
  bundle: true,
  target: 'chrome125',
  nodePaths: createRequire(import.meta.url).resolve.paths('esbuild'),
};

// Cargo hides what a build script prints, so a warning would go unseen.
async function build(options) {
  const result = await esbuild.build({ ...shared, ...options });
  if (result.warnings.length > 0) process.exit(1);
  return result;
}

function emptied(folder) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

const filesIn = (folder) => readdirSync(join(repository, folder)).map((file) => join(repository, folder, file));

// The extension stays readable: people inspect what they load into their browser.
const extension = emptied(join(out, 'extension'));
cpSync(join(repository, 'extension/static'), extension, { recursive: true });
const extensionOptions = { entryPoints: filesIn('extension/src/entries'), outdir: extension, format: 'iife' };
const buildExtension = (digest) => build({ ...extensionOptions, define: { DIGEST: JSON.stringify(digest) } });

// The worker carries a digest of the files, by which it knows when its folder has been upgraded.
await buildExtension('');
const hash = createHash('sha256');
for (const file of readdirSync(extension).sort()) hash.update(file).update(readFileSync(join(extension, file)));
const digest = hash.digest('hex').slice(0, 12);
await buildExtension(digest);
writeFileSync(join(out, 'extension_digest'), digest);

// A page bundle is one expression whose value is the entry's default export, so it leaves no global behind.
async function expressionOf(entry, plugins = []) {
  const contents = `import value from ${JSON.stringify(entry)}; exported = value;`;
  const options = { stdin: { contents, resolveDir: repository }, format: 'iife', minify: true, write: false, plugins };
  const [{ text }] = (await build(options)).outputFiles;
  return `(exported=>{${text}return exported})()`;
}

const page = emptied(join(out, 'page'));
const save = (entry, text) => writeFileSync(join(page, `${basename(entry, '.ts')}.js`), text);

// The page script does nothing until a command first uses it. Processes share it, so only the first one defines it.
const onFirstUse = (expression) =>
  `Object.hasOwn(globalThis,"devBrowser")||void(value=>Object.defineProperty(globalThis,"devBrowser",{get:()=>value??=${expression}}))()`;

for (const entry of filesIn('snapshot-js/src/entries')) {
  const expression = await expressionOf(entry);
  save(entry, basename(entry) === 'isolated.ts' ? onFirstUse(expression) : expression);
}

// An add-on's default export is more methods for the page script. It is sent only to documents that need it.
const installedCore = {
  name: 'installed core',
  setup({ onLoad, onResolve }) {
    onResolve({ filter: /^(\.\.\/)+core\.ts$/ }, () => ({ path: 'core', namespace: 'installed' }));
    onLoad({ filter: /./, namespace: 'installed' }, () => ({ contents: 'module.exports = devBrowser.core' }));
    onLoad({ filter: /snapshot-js.src.(host\.ts|(actions|dom|fields|refs|snapshot)[/\\])/ }, ({ path }) => ({
      errors: [{ text: `An add-on must import ${path} by way of core.ts` }],
    }));
  },
};
for (const addon of filesIn('snapshot-js/src/addons')) {
  save(addon, `devBrowser.extend(${await expressionOf(addon, [installedCore])})`);
}
