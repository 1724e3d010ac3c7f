// Views describe the whole page afresh after each poll. Only the difference reaches the document, so
// focus, scroll, selection and typing survive. Strings only ever become text nodes.

/**
 * @typedef {{tag: string, props: Props, children: Map<string, Description | string>}} Description
 * @typedef {Description | string | number | false | null | undefined | ContentList} Content
 * @typedef {unknown[] & {[index: number]: Content}} ContentList JSDoc has no other way to nest arrays.
 * @typedef {Record<string, any>} Props Attributes, `on...` handlers, `style` as custom properties, and a
 *   `key` that identifies the element among its siblings.
 */

const svgNamespace = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, {tag: string, props: Props}>} */
const described = new WeakMap();
/** @type {WeakMap<Element, Map<string, ChildNode>>} */
const childrenByKey = new WeakMap();

/**
 * Describes an element.
 * @param {string} selector A tag and its classes, such as `td.number`.
 * @param {Props | Content} [first]
 * @param {Content[]} content
 * @returns {Description}
 */
export function h(selector, first, ...content) {
  const [tag, ...classes] = selector.split(".");
  const hasProps = typeof first === "object" && first !== null && !Array.isArray(first) && !("children" in first);
  /** @type {Props} */
  const props = hasProps ? { ...first } : {};
  props.class = [...classes, props.class].flat().filter(Boolean).join(" ") || null;
  return { tag, props, children: byKey(hasProps ? content : [/** @type {Content} */ (first), ...content]) };
}

/**
 * Makes the parent hold this content.
 * @param {Element} parent
 * @param {Content} content
 */
export function render(parent, content) {
  updateChildren(parent, byKey(content));
}

/**
 * Without a key, a child is known by its position. Absent children count, so that a notice that comes
 * and goes leaves its siblings alone.
 * @param {Content} content
 * @param {Map<string, Description | string>} found
 */
function byKey(content, position = "", found = new Map()) {
  if (Array.isArray(content)) {
    for (let index = 0; index < content.length; index++) byKey(content[index], `${position}/${index}`, found);
  } else if (typeof content === "string" || typeof content === "number") {
    found.set(position, String(content));
  } else if (content) {
    const key = `=${content.props.key}`;
    found.set(content.props.key === undefined || found.has(key) ? position : key, content);
  }
  return found;
}

/**
 * @param {Element} parent
 * @param {Description["children"]} wanted
 */
function updateChildren(parent, wanted) {
  const before = childrenByKey.get(parent) ?? new Map();
  const after = new Map();
  for (const [key, description] of wanted) after.set(key, update(parent, before.get(key), description));
  for (const [key, node] of before) if (after.get(key) !== node) node.remove();
  childrenByKey.set(parent, after);
  arrange(parent, after.values());
}

/**
 * Moving a node drops its focus and selection, so the others move around such a node.
 * @param {Element} parent
 * @param {Iterable<ChildNode>} nodes
 */
function arrange(parent, nodes) {
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next || (next && node.parentNode === parent && isInUse(node) && follows(node, next))) {
      next = node.nextSibling;
    } else {
      parent.insertBefore(node, next);
    }
  }
}

/** @type {(node: Node, other: Node) => boolean} */
const follows = (node, other) => (other.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;

/** @param {Node} node */
const isInUse = (node) => node.contains(document.activeElement) || holdsSelection(node);

/** @param {Node} node */
function holdsSelection(node) {
  const selection = getSelection();
  return selection?.type === "Range" && (node.contains(selection.anchorNode) || node.contains(selection.focusNode));
}

/**
 * @param {Element} parent
 * @param {ChildNode | undefined} node
 * @param {Description | string} description
 */
function update(parent, node, description) {
  if (typeof description === "string") {
    if (!(node instanceof Text)) return new Text(description);
    if (node.data !== description && !holdsSelection(node)) node.data = description;
    return node;
  }
  const { tag, props, children } = description;
  const element = node instanceof Element && described.get(node)?.tag === tag ? node : create(parent, tag);
  updateChildren(element, children); // First, since a select's value needs its options.
  const before = described.get(element)?.props ?? {};
  for (const name of Object.keys({ ...before, ...props })) {
    if (props[name] !== before[name]) setProperty(element, name, props[name]);
  }
  described.set(element, { tag, props });
  return element;
}

/** @type {(parent: Element, tag: string) => Element} */
const create = (parent, tag) =>
  tag === "svg" || parent instanceof SVGElement ? document.createElementNS(svgNamespace, tag) : document.createElement(tag);

/**
 * @param {any} element
 * @param {string} name
 * @param {any} value
 */
function setProperty(element, name, value) {
  if (name === "key") return;
  if (name === "style") {
    for (const [property, text] of Object.entries(value ?? {})) element.style.setProperty(property, text);
  } else if (name === "value") {
    // A number field with half a number in it reads as empty, and must keep what is typed.
    if (element.value !== value) element.value = value;
  } else if (name.startsWith("on")) {
    element[name] = value;
  } else if (value === null || value === undefined || (value === false && !name.startsWith("aria-"))) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
}
