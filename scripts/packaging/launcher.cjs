#!/usr/bin/env node
// The npm package's command: runs the native binary for this machine.
const { spawn } = require('node:child_process');
const { existsSync, readdirSync } = require('node:fs');
const { constants } = require('node:os');
const { join } = require('node:path');

const binaries = join(__dirname, 'bin');
const platform = `${process.platform}-${process.arch}`;
const binary = join(binaries, platform, process.platform === 'win32' ? 'dev-browser-mcp.exe' : 'dev-browser-mcp');

function fail(message) {
  console.error(`${message} Build one from the source with \`cargo install\`.`);
  process.exit(1);
}

if (!existsSync(binary))
  fail(`This package has no binary for ${platform}, only for ${readdirSync(binaries).join(', ')}.`);

const child = spawn(binary, process.argv.slice(2), { stdio: 'inherit' });
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
child.on('error', (error) => fail(`Cannot run ${binary}: ${error.message}.`));
child.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
