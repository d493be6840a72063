// Draws the network whose nodes and edges the page holds, and lets a visitor move, zoom and save it.
import { element, saveFile } from "./elements.js";
import { findClusters } from "./network-clusters.js";
import { layOut } from "./network-layout.js";
import { Picture } from "./network-picture.js";

const MARGIN = 28;
const SMALLEST_SCALE = 0.1;
const LARGEST_FIT = 3.5;
const KEYS = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] };

function readNetwork(figure) {
  const edges = JSON.parse(figure.dataset.edges).map(([source, target, weight]) => ({ source, target, weight }));
  const nodes = [...figure.querySelectorAll("li > a")].map((link) => ({ name: link.textContent, href: link.href, strength: 0 }));
  for (const { source, target, weight } of edges) {
    nodes[source].strength += weight;
    nodes[target].strength += weight;
  }
  const strongest = Math.max(...nodes.map((node) => node.strength));
  const clusters = findClusters(nodes.length, edges);
  for (const [at, node] of nodes.entries()) {
    node.cluster = clusters[at];
    node.radius = 2.5 + 8 * Math.sqrt(node.strength / strongest);
  }
  return { nodes, edges };
}

function wholeView(nodes, frame) {
  const [xs, ys] = [nodes.map((node) => node.x), nodes.map((node) => node.y)];
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const { clientWidth: width, clientHeight: height } = frame;
  const fit = Math.min((width - 2 * MARGIN) / (right - left + 1), (height - 2 * MARGIN) / (bottom - top + 1));
  const scale = Math.min(Math.max(fit, SMALLEST_SCALE), LARGEST_FIT);
  return { width, height, scale, x: (left + right) / 2, y: (top + bottom) / 2 };
}

/** Returns the buttons. */
function makeMovable(picture, frame) {
  let view;
  let isDue = false;
  function change(changes) {
    view = { ...view, ...changes };
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      picture.draw(view);
    });
  }
  const move = (right, down) => change({ x: view.x - right / view.scale, y: view.y - down / view.scale });
  const zoom = (factor) => change({ scale: Math.min(Math.max(view.scale * factor, SMALLEST_SCALE), 12) });
  const showAll = () => change(wholeView(picture.nodes, frame));

  let last = null;
  let dragged = 0;
  frame.addEventListener("pointerdown", (event) => ([last, dragged] = [event, 0]));
  addEventListener("pointermove", (event) => {
    if (!last) return;
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    move(right, down);
    dragged += Math.hypot(right, down);
    last = event;
  });
  for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (last = null));
  frame.addEventListener("dragstart", (event) => event.preventDefault());
  // A drag that ends on a node does not follow its link.
  frame.addEventListener("click", (event) => event.detail && dragged > 5 && event.preventDefault());
  // A plain turn of the wheel scrolls the page. Pinching on a trackpad comes with Ctrl.
  frame.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15);
  });
  frame.addEventListener("keydown", (event) => {
    if (!KEYS[event.key]) return;
    event.preventDefault();
    move(...KEYS[event.key]);
  });
  new ResizeObserver(showAll).observe(frame);

  const button = (textContent, onclick) => element("button", { type: "button", textContent, onclick });
  return [button("Zoom in", () => zoom(1.6)), button("Zoom out", () => zoom(1 / 1.6)), button("Show all", showAll)];
}

async function draw(figure) {
  const { nodes, edges } = readNetwork(figure);
  const frame = element("div", { className: "frame" }, [element("p", { className: "quiet" }, ["Drawing…"])]);
  figure.prepend(frame);
  figure.hidden = false;
  await layOut(nodes, edges, frame.clientWidth / frame.clientHeight);
  const picture = new Picture(nodes, edges);
  picture.draw(wholeView(nodes, frame));
  frame.replaceChildren(picture.svg);
  frame.after(element("p", { className: "actions" }, makeMovable(picture, frame)));

  const save = document.getElementById("save-picture");
  const description = document.getElementById("left-out").innerText;
  save.addEventListener("click", () => {
    saveFile(`${figure.dataset.name}.svg`, new Blob([picture.asFile(description)], { type: "image/svg+xml" }));
  });
  save.hidden = false;
}

const figure = document.getElementById("network");
if (figure) await draw(figure);
