// What the scripts share to write on the page and to save a file. Strings reach the page only as text nodes.

/** How long a browser is given to start saving, before the file's memory is freed. */
const SAVING_MILLISECONDS = 60_000;

export function element(tag, properties = {}, children = []) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function notice(text) {
  return element("p", { className: "notice" }, [text]);
}

export function problem(text) {
  return element("p", { className: "notice danger" }, [text]);
}

export function number(count) {
  return count.toLocaleString("en");
}

export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function saveFile(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MILLISECONDS);
}
