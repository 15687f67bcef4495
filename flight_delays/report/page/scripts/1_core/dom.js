// The one way that elements are made. Text goes in as text, and is never parsed as markup.

/** `element("p.note", {title}, "text", child)`. Null and false attributes and children are left out. */
function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

/** A sentence of the page's own, in which a command stands between backticks. */
const withCode = (text) => text.split("`").map((part, n) => (n % 2 ? element("code", {}, part) : part));

const colour = once((name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim());
const nextTask = () => new Promise((resolve) => setTimeout(resolve));
