// Saves an answer as a file, by sending its query again.
//
// The page fetches the file itself. A form would leave the page when the query fails, and could not say why.
import { element, problem, saveFile } from "./elements.js";

/** Gives a function that offers an answer's downloads. */
export function createDownloads(endpoint) {
  const buttons = document.querySelectorAll("#downloads button");
  const messages = document.getElementById("download-messages");
  let query = null;

  async function download(button) {
    const name = button.textContent;
    const message = element("p", { className: "quiet" }, [`Preparing the ${name} file…`]);
    for (const earlier of messages.querySelectorAll(".notice")) earlier.remove();
    messages.append(message);
    button.setAttribute("aria-disabled", true);
    try {
      const file = await fetchFile(endpoint, query, button.value);
      saveFile(file.name, file.blob);
      message.remove();
    } catch (error) {
      const cause = error instanceof TypeError ? "the server did not answer in full." : error.message;
      message.replaceWith(problem(`The ${name} file was not saved: ${cause}`));
    }
    button.removeAttribute("aria-disabled");
  }

  for (const button of buttons) {
    button.addEventListener("click", () => {
      if (!button.hasAttribute("aria-disabled")) download(button);
    });
  }
  return (answer) => {
    query = answer.query;
    for (const earlier of messages.querySelectorAll(".notice")) earlier.remove();
    for (const button of buttons) button.hidden = !button.dataset.forms.split(" ").includes(answer.form);
  };
}

async function fetchFile(endpoint, query, format) {
  const body = new URLSearchParams({ query, format, filename: "answer" });
  const response = await fetch(endpoint, { method: "POST", body });
  if (!response.ok) throw new Error((await response.text()).trim());
  const name = response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)?.[1] ?? "answer";
  // A blob lies outside the page's memory, and a large one on disk.
  return { name, blob: await response.blob() };
}
