// Calls to the relay, and the only ways in which the page is written: values become text nodes, never markup.

export const byId = id => document.getElementById(id);

export const count = number => Math.round(number).toLocaleString("en");

export const pause = ms => new Promise(resolve => setTimeout(resolve, ms));

export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return power ? `${(bytes / 1024 ** power).toFixed(1)} ${" KMGT"[power]}iB` : `${bytes} B`;
}

export async function call(tool, given = {}) {
  const response = await fetch(`api/relay_${tool}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(given),
    signal: AbortSignal.timeout(20_000),
  }).catch(() => {
    throw new Error("The relay does not answer");
  });
  if (response.status === 401) location.reload();
  if (response.status === 413) throw new Error("That is longer than the limit of 256 KiB");
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

/** Makes an element from "tag.class.class", leaving out children that are null, false or empty. */
export function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  element.append(...children.filter(child => child !== null && child !== false && child !== ""));
  return element;
}

/** Makes a parent's children like these. Nodes that stay are kept, and with them focus, selection and animation. */
export function patch(parent, ...children) {
  children.forEach((wanted, index) => {
    const present = parent.childNodes[index];
    if (!present) parent.append(wanted);
    else if (present.isEqualNode(wanted)) return;
    else if (present.nodeName !== wanted.nodeName || !(wanted instanceof Element)) present.replaceWith(wanted);
    else {
      present.getAttributeNames().filter(name => !wanted.hasAttribute(name)).forEach(name => present.removeAttribute(name));
      wanted.getAttributeNames().forEach(name => present.setAttribute(name, wanted.getAttribute(name)));
      patch(present, ...wanted.childNodes);
    }
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}
