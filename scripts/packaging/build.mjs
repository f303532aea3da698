// Builds every package.   node build.mjs OUT [BINARIES]; without BINARIES, from DEV_BROWSER_BIN for this machine.
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const repository = fileURLToPath(new URL('../..', import.meta.url));
const out = resolve(process.argv[2]);
const given = process.argv[3];
const stage = mkdtempSync(join(tmpdir(), 'dev-browser-package-'));

const run = (command, args, cwd) => execFileSync(command, args, { cwd, encoding: 'utf8' });
const { packages } = JSON.parse(run('cargo', ['metadata', '--no-deps', '--format-version=1'], repository));
const { name, version, description, license } = packages.find((crate) => crate.name === 'dev-browser-mcp');

const fileName = (platform) => (platform.startsWith('win32') ? `${name}.exe` : name);
/** Paths, by Node's name for the platform, such as darwin-arm64. */
const binaries = new Map(
  given
    ? readdirSync(given).map((platform) => [platform, join(given, platform, fileName(platform))])
    : [[`${process.platform}-${process.arch}`, process.env.DEV_BROWSER_BIN]],
);

function copyProgram(from, to) {
  cpSync(from, to, { dereference: true });
  chmodSync(to, 0o755);
}

/** A new folder that holds the licence and a manifest. */
function staged(folderName, manifestName, manifest) {
  const folder = join(stage, folderName);
  cpSync(join(repository, 'LICENSE'), join(folder, 'LICENSE'));
  writeFileSync(join(folder, manifestName), JSON.stringify(manifest, null, 2));
  return folder;
}

function zip(folder, file) {
  rmSync(join(out, file), { force: true });
  run('zip', ['-qrXD', join(out, file), '.'], folder);
  return file;
}

/** One package holds every platform's binary, so installing it runs no script and fetches nothing more. */
function npmPackage() {
  const bin = { [name]: 'launcher.cjs' };
  const keywords = ['mcp', 'browser', 'chrome', 'cdp', 'agent'];
  const folder = staged('npm', 'package.json', {
    name,
    version,
    description,
    license,
    keywords,
    bin,
    engines: { node: '>=18' },
  });
  copyProgram(new URL('launcher.cjs', import.meta.url), join(folder, 'launcher.cjs'));
  if (existsSync(join(repository, 'README.md'))) cpSync(join(repository, 'README.md'), join(folder, 'README.md'));
  for (const [platform, path] of binaries) copyProgram(path, join(folder, 'bin', platform, fileName(platform)));
  return run('npm', ['pack', '--silent', '--pack-destination', out], folder).trim();
}

/** A bundle's manifest can tell operating systems apart but not processors, so each platform gets its own. */
function mcpBundle([platform, path]) {
  const program = `server/${fileName(platform)}`;
  const folder = staged(platform, 'manifest.json', {
    manifest_version: '0.3',
    name,
    version,
    description,
    license,
    author: { name },
    server: { type: 'binary', entry_point: program, mcp_config: { command: `\${__dirname}/${program}`, args: [] } },
    tools_generated: true,
    compatibility: { platforms: [platform.split('-')[0]] },
  });
  copyProgram(path, join(folder, program));
  return zip(folder, `${name}-${version}-${platform}.mcpb`);
}

/** The extension with no pairing file. The store refuses a manifest that has a key. */
function storeZip() {
  run('node', [join(repository, 'scripts/bundle.mjs'), repository, stage]);
  const { key: _, ...manifest } = JSON.parse(readFileSync(join(stage, 'extension/manifest.json')));
  return zip(staged('extension', 'manifest.json', { ...manifest, version }), `${name}-${version}-extension.zip`);
}

try {
  if (binaries.size === 0) throw new Error(`${given} holds no binary.`);
  mkdirSync(out, { recursive: true });
  for (const file of [npmPackage(), ...[...binaries].map(mcpBundle), storeZip()]) console.log(join(out, file));
} finally {
  rmSync(stage, { recursive: true });
}
