// The focused element as the page's own world sees it, which is where its listeners can be asked for.
function focused(): Element | null {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

export default focused();
