// Puts a real editor in front of the agent.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { REPOSITORY, startAll } from '../support/index.mjs';

export const EDITORS = ['ProseMirror', 'Quill', 'Lexical', 'TinyMCE'];

export const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

const TINYMCE_FILES = [
  'tinymce.js',
  'themes/silver/theme.js',
  'models/dom/model.js',
  'icons/default/icons.js',
  'skins/ui/oxide/skin.css',
  'skins/ui/oxide/content.css',
  'skins/content/default/content.css',
  ...['table', 'lists', 'link'].map((plugin) => `plugins/${plugin}/plugin.js`),
];

export async function startEditors(options) {
  const all = await startAll(options);
  const { agent, site } = all;
  for (const file of TINYMCE_FILES) {
    const type = { 'content-type': `text/${file.endsWith('css') ? 'css' : 'javascript'}; charset=utf-8` };
    site.raw(`/tinymce/${file}`, readFileSync(join(REPOSITORY, 'node_modules/tinymce', file)), type);
  }
  const request = (action, args, more) => ({ action: `document.${action}`, args, ...more });
  const ask = (code) => agent.json('evaluate', { code });
  return {
    ...all,
    ask,
    async openEditor(name) {
      const module = fileURLToPath(new URL(`editors/${name.toLowerCase()}.mjs`, import.meta.url));
      const library = name === 'TinyMCE' ? '<script src=/tinymce/tinymce.js></script>' : '';
      const body = `<p id=status role=status>All changes saved</p><aside></aside><div id=editor></div>${library}`;
      await agent.call('goto', { url: await site.app(`import ${JSON.stringify(module)}`, body) });
      await ask('await window.ready; return 0');
    },
    load: (html) => ask(`load(${JSON.stringify(html)}); return 0`),
    model: () => ask('model()'),
    act: (...what) => agent.call('site', request(...what)),
    refused: (code, ...what) => agent.refused('site', request(...what), code),
  };
}
