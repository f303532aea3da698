// Writes a value of the page's own world as JSON, and a node as its HTML.

function html(node: Node): string {
  const element = node instanceof Document ? node.documentElement : node;
  if (!(element instanceof Element)) return node instanceof ShadowRoot ? node.innerHTML : (node.textContent ?? '');
  let text = element.outerHTML;
  for (const field of [element, ...element.querySelectorAll('input')]) {
    if (!field.matches('input[type=password i][value]')) continue;
    text = text.replaceAll(field.outerHTML, () => field.outerHTML.replace(/ value="[^"]+"/, ' value="••••"'));
  }
  return text;
}

/** By shape, since a node of another frame is no instance of this frame's `Node`. */
const isNode = (value: object): value is Node => 'nodeType' in value && 'cloneNode' in value;

function plain(value: unknown): unknown {
  if (typeof value === 'bigint' || typeof value === 'function' || typeof value === 'symbol') return String(value);
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  if (value === window) return '[Window]';
  if (isNode(value)) return html(value);
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  if (value instanceof RegExp) return String(value);
  return Symbol.iterator in value ? [...(value as Iterable<unknown>)] : value;
}

export default function toJson(root: object): string {
  if (isNode(root)) return html(root).toWellFormed();
  const path: { original: unknown; written: unknown }[] = [];
  return JSON.stringify(root, function (this: unknown, _key, original: unknown) {
    while (path.length > 0 && path[path.length - 1]?.written !== this) path.pop();
    if (typeof original !== 'object' || original === null) return plain(original);
    if (path.some((step) => step.original === original)) return '[Circular]';
    const written = plain(original);
    path.push({ original, written });
    return written;
  });
}
