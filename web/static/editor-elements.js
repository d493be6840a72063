// What the editor's scripts share to write on the page. Strings reach it only as text nodes.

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
