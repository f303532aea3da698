// Real pages to take snapshots of: those in $PAGES, or else six from the Rust documentation.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const RUST_PAGES = {
  'book.html': 'book/ch04-01-what-is-ownership.html',
  'cargo.html': 'cargo/reference/manifest.html',
  'hash-map.html': 'std/collections/struct.HashMap.html',
  'platforms.html': 'rustc/platform-support.html',
  'reference.html': 'reference/expressions.html',
  'std.html': 'std/index.html',
};

function rustPages() {
  const sysroot = execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim();
  const docs = join(sysroot, 'share/doc/rust/html');
  if (!existsSync(docs)) throw new Error('Run `rustup component add rust-docs`, or set PAGES to a folder of pages.');
  return Object.entries(RUST_PAGES).map(([name, path]) => [name, join(docs, path)]);
}

/** [file name, HTML] for each page. */
export function readPages(folder = process.env.PAGES) {
  const files = folder ? readdirSync(folder).map((name) => [name, join(folder, name)]) : rustPages();
  return files.filter(([name]) => name.endsWith('.html')).map(([name, path]) => [name, readFileSync(path)]);
}
