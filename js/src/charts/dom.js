// Element creation. Text is assigned to `textContent`, so it is never parsed as HTML.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * Set attributes, and remove those that are null or undefined.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * Append an HTML element to `parent`, and return it.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {string} [text]
 */
export function appendHtml(parent, tag, attributes = {}, text = "") {
  const element = setAttributes(document.createElement(tag), attributes);
  element.textContent = text;
  return parent.appendChild(element);
}

/**
 * Append an SVG element to `parent`, and return it.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {string} [text]
 */
export function appendSvg(parent, tag, attributes = {}, text = "") {
  const element = setAttributes(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
  );
  element.textContent = text;
  return parent.appendChild(element);
}
