// A field that completes the name of a person, a venue or an organisation. What is picked becomes a ticked box above it.
import { element } from "./elements.js";

const PAUSE_MS = 150;
let lists = 0;

export function completeNames(box) {
  const list = element("ul", { id: `options-${++lists}`, className: "cards options", hidden: true });
  list.setAttribute("role", "listbox");
  list.setAttribute("aria-label", `Matches for ${box.name}`);
  const anchor = element("div", { className: "options-anchor" }, [list]);
  box.after(anchor);
  box.setAttribute("role", "combobox");
  box.setAttribute("aria-autocomplete", "list");
  box.setAttribute("aria-controls", list.id);
  let timer;
  let request;
  let active = -1;

  function activate(position) {
    active = position;
    for (const [at, option] of [...list.children].entries()) option.setAttribute("aria-selected", at === active);
    const option = list.children[active];
    if (option) box.setAttribute("aria-activedescendant", option.id);
    else box.removeAttribute("aria-activedescendant");
    option?.scrollIntoView({ block: "nearest" });
  }

  function show(options) {
    list.replaceChildren(...options);
    for (const [at, option] of options.entries()) option.id = `${list.id}-${at}`;
    list.hidden = !options.length;
    box.setAttribute("aria-expanded", !list.hidden);
    activate(-1);
  }

  function close() {
    clearTimeout(timer);
    request?.abort();
    show([]);
  }

  async function suggest() {
    request = new AbortController();
    try {
      const address = `${box.dataset.complete}&${new URLSearchParams({ q: box.value })}`;
      const response = await fetch(address, { signal: request.signal });
      const answer = new DOMParser().parseFromString(await response.text(), "text/html");
      show([...answer.querySelectorAll("[role=option]")]);
    } catch {
      // A name that is sent as it was typed gets its matches from the server.
    }
  }

  function pick({ dataset }) {
    const tick = element("input", { type: "checkbox", name: box.name, value: dataset.value, defaultChecked: true });
    const name = element("span", {}, [dataset.name, element("small", { className: "iri" }, [dataset.short])]);
    box.before(element("label", { className: "chosen" }, [tick, name]));
    box.value = "";
    close();
  }

  box.addEventListener("input", () => {
    clearTimeout(timer);
    request?.abort();
    activate(-1);
    if (box.value.trim().length < 2) close();
    else timer = setTimeout(suggest, PAUSE_MS);
  });
  box.addEventListener("keydown", (event) => {
    const count = list.children.length;
    if (event.key === "ArrowDown" && count) activate((active + 1) % count);
    else if (event.key === "ArrowUp" && count) activate(active < 1 ? count - 1 : active - 1);
    else if (event.key === "Enter" && active >= 0) pick(list.children[active]);
    else if (event.key === "Escape" && count) close();
    else return;
    event.preventDefault();
  });
  box.addEventListener("blur", close);
  // The field keeps the focus, or the list would close before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  list.addEventListener("click", (event) => {
    const option = event.target.closest("[role=option]");
    if (option) pick(option);
  });
  close();
}
