// Answers that are no HTML, which Chrome wraps in a page of its own.

/** The answer itself if it is text, or else what it is. None for a web page. */
export function fileContent(): string | undefined {
  const type = document.contentType;
  if (type === 'text/html' || type === 'application/xhtml+xml') return undefined;
  if (document instanceof XMLDocument) {
    const viewed = document.getElementById('webkit-xml-viewer-source-xml');
    const serializer = new XMLSerializer();
    return [...(viewed ?? document).childNodes].map((node) => serializer.serializeToString(node)).join('\n');
  }
  const text = document.querySelector('body > pre');
  if (text || /^text\/|json/.test(type)) return text?.textContent ?? '';
  const [image] = document.images;
  if (image)
    return `This is an image (${type}, ${image.naturalWidth}×${image.naturalHeight}). Use screenshot to see it, or download to save it.`;
  return `This is a file of type ${type}, whose content cannot be read as text here. Use download to save it.`;
}
