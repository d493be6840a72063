// What scripts add to any page. Each page works without them.
import { completeNames } from "./complete.js";

/** A field's spare box gets another below it, once it is used. */
function repeatFields(event) {
  const box = event.target;
  if (!box.parentElement?.matches(".another") || box !== box.parentElement.lastElementChild || !box.value) return;
  const spare = box.cloneNode(true);
  spare.value = "";
  box.after(spare);
}

async function copy(button) {
  const source = document.querySelector(button.dataset.copies);
  try {
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = "Copied";
  } catch {
    // There is no clipboard for a page that came by plain HTTP from another machine.
    getSelection().selectAllChildren(source);
    button.textContent = "Selected: press Ctrl-C";
  }
}

/** A form sends its empty fields too, which make the address too long to share. */
function shortenAddress() {
  const address = new URL(location);
  const filled = [...address.searchParams].filter(([name, value]) => value && `${name}=${value}` !== "parts=no");
  address.search = new URLSearchParams(filled);
  history.replaceState(history.state, "", address);
}

if (document.querySelector(".parameters") && !document.querySelector(".remark")) shortenAddress();
document.addEventListener("input", repeatFields);
for (const box of document.querySelectorAll(".field > [data-complete]")) completeNames(box);
for (const button of document.querySelectorAll("[data-copies]")) {
  button.hidden = false;
  button.addEventListener("click", () => copy(button));
}
