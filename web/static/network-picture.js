// A network as SVG. Its looks are attributes, so that a saved copy needs no style sheet; site.css adapts them to dark pages.

const COLOURS = ["#2f7fb0", "#d9822b", "#3f9b5f", "#c8504a", "#8b68b8", "#9c6b4e", "#d070ad", "#8f9a27", "#26a5ad", "#5562c9"];
const SMALL_CLUSTERS = "#8d9199";
const FONT = { size: 12, family: "system-ui, sans-serif" };
const LONGEST_LABEL = 30;
/** Square pixels of the picture for each label. More labels would hide the clusters. */
const ROOM_OF_LABEL = 11_000;
const EDGE_WIDTHS = [0.6, 1.3, 2.4];
/** The table beside the picture serves a keyboard better than hundreds of stops would. */
const TAB_STOPS = 20;

function shape(tag, attributes = {}, children = []) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  set(node, attributes);
  node.append(...children);
  return node;
}

function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
}

function shortened(name) {
  const letters = [...name];
  return letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL - 1).join("").trimEnd()}…` : name;
}

function overlap(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

export class Picture {
  constructor(nodes, edges) {
    this.nodes = nodes;
    this.edges = edges;
    this.byStrength = nodes.toSorted((a, b) => b.strength - a.strength);
    this.heaviest = Math.max(...edges.map((edge) => edge.weight));
    this.lines = EDGE_WIDTHS.map((width) => shape("path", { "stroke-width": width }));
    this.ownLines = shape("path", { class: "own", "stroke-width": 1.5, "stroke-opacity": 1 });
    const ruler = document.createElement("canvas").getContext("2d");
    ruler.font = `${FONT.size}px ${FONT.family}`;
    for (const [rank, node] of this.byStrength.entries()) {
      node.dot = shape("circle", { fill: COLOURS[node.cluster] ?? SMALL_CLUSTERS });
      node.link = shape("a", { href: node.href, tabindex: rank < TAB_STOPS ? 0 : -1 }, [shape("title", {}, [node.name]), node.dot]);
      node.text = shape("text", {}, [shortened(node.name)]);
      node.label = shape("a", { href: node.href, tabindex: -1 }, [node.text]);
      node.labelWidth = ruler.measureText(node.text.textContent).width;
      for (const name of ["pointerenter", "focus"]) node.link.addEventListener(name, () => this.showEdgesOf(node));
      for (const name of ["pointerleave", "blur"]) node.link.addEventListener(name, () => this.showEdgesOf(null));
    }
    const halo = { stroke: "#fff", "stroke-width": 3, "stroke-linejoin": "round", "paint-order": "stroke" };
    const type = { fill: "#22252a", "font-size": FONT.size, "font-family": FONT.family, "text-anchor": "middle" };
    this.svg = shape("svg", { role: "group", tabindex: 0, "aria-label": "The network. Arrow keys move it" }, [
      shape("g", { class: "edges", fill: "none", stroke: "#8e8c85", "stroke-opacity": 0.4 }, [...this.lines, this.ownLines]),
      shape("g", { class: "dots", stroke: "#fff", "stroke-width": 0.75 }, this.byStrength.map((node) => node.link)),
      shape("g", { class: "labels", "aria-hidden": true, ...halo, ...type }, nodes.map((node) => node.label)),
    ]);
  }

  /** `view` has the picture's `width` and `height`, and the `scale` and the point `x`, `y` of the layout at its middle. */
  draw(view) {
    set(this.svg, { viewBox: `0 0 ${view.width} ${view.height}`, width: view.width, height: view.height });
    for (const node of this.nodes) {
      node.left = Math.round(10 * (view.width / 2 + (node.x - view.x) * view.scale)) / 10;
      node.top = Math.round(10 * (view.height / 2 + (node.y - view.y) * view.scale)) / 10;
      node.size = node.radius * Math.min(1.4, Math.sqrt(view.scale));
      set(node.dot, { cx: node.left, cy: node.top, r: node.size.toFixed(1) });
    }
    const widthOf = (edge) => Math.round(((EDGE_WIDTHS.length - 1) * Math.log(edge.weight)) / Math.log(this.heaviest + 1));
    for (const [at, line] of this.lines.entries()) set(line, { d: this.path((edge) => widthOf(edge) === at) });
    this.showEdgesOf(null);
    this.placeLabels(view);
  }

  path(isWanted) {
    const point = (position) => `${this.nodes[position].left} ${this.nodes[position].top}`;
    return this.edges
      .filter(isWanted)
      .map((edge) => `M${point(edge.source)}L${point(edge.target)}`)
      .join("");
  }

  showEdgesOf(node) {
    set(this.ownLines, { d: this.path((edge) => this.nodes[edge.source] === node || this.nodes[edge.target] === node) });
  }

  /** The strongest nodes choose first, above or below themselves. A label that would cover another is left out. */
  placeLabels(view) {
    const taken = [];
    for (const node of this.byStrength) {
      const half = node.labelWidth / 2 + 5;
      const middle = Math.min(Math.max(node.left, half), view.width - half);
      const isWanted = node.left >= 0 && node.left <= view.width && taken.length < (view.width * view.height) / ROOM_OF_LABEL;
      const tops = !isWanted ? [] : [node.top - node.size - 17, node.top + node.size];
      const boxes = tops.map((top) => ({ left: middle - half, right: middle + half, top, bottom: top + 17 }));
      const box = boxes.find((own) => own.top >= 0 && own.bottom <= view.height && !taken.some((other) => overlap(own, other)));
      set(node.label, { display: box ? "inline" : "none" });
      if (!box) continue;
      taken.push(box);
      set(node.text, { x: middle.toFixed(1), y: (box.bottom - 4).toFixed(1) });
    }
  }

  /** A file of the picture as it is shown. */
  asFile(description) {
    const copy = this.svg.cloneNode(true);
    for (const label of copy.querySelectorAll("[display=none]")) label.remove();
    copy.prepend(shape("desc", {}, [description]), shape("rect", { width: "100%", height: "100%", fill: "#fff" }));
    return new XMLSerializer().serializeToString(copy);
  }
}
