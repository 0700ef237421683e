// Dialogs, copy buttons, and form fields that depend on one another.
import "./cut.js";
import "./sharing.js";
import "./upload.js";

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  // The second half of a double click may land on a dialog that the first half opened.
  if (event.detail > 1 && button.matches(".danger, [data-once]")) return event.preventDefault();
  const { opens, closes, copies, clears, confirm: question } = button.dataset;
  if (closes !== undefined) button.closest("dialog").close();
  if (opens) document.getElementById(opens).showModal();
  if (clears) document.getElementById(clears).replaceChildren();
  if (question && !confirm(question)) event.preventDefault();
  if (copies) copy(document.getElementById(copies), button);
});

async function copy(source, button) {
  if (!navigator.clipboard) {
    // Browsers offer the clipboard only over HTTPS or on this machine.
    source.select ? source.select() : getSelection().selectAllChildren(source);
    return;
  }
  await navigator.clipboard.writeText(source.value ?? source.textContent);
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function showWhatApplies() {
  for (const label of document.querySelectorAll("[data-when]")) {
    const { elements } = label.closest("form");
    const conditions = Object.entries(JSON.parse(label.dataset.when));
    label.hidden = !conditions.every(([name, values]) => values.includes(elements[`parameters.${name}`].value));
  }
  const target = document.querySelector("select[name=target]")?.value;
  const split = document.querySelector("input[name=split]:checked")?.value;
  const splitBy = document.querySelector(`select[name="split_by.${split}"]`)?.value;
  for (const box of document.querySelectorAll("input[name=features]")) {
    box.disabled = [target, splitBy].includes(box.value);
    if (box.disabled) box.parentElement.querySelector(".role").textContent = box.value === target ? "to predict" : "splits the rows";
  }
}

document.addEventListener("change", (event) => {
  if ("submits" in event.target.dataset) event.target.form.requestSubmit();
  showWhatApplies();
});
// Reading the file again reloads the page, so the training form's choices go along.
for (const form of document.querySelectorAll("[data-rereads]")) {
  form.addEventListener("formdata", ({ formData }) => {
    const choices = new URLSearchParams(new FormData(document.getElementById("training") ?? undefined));
    choices.delete("csrfmiddlewaretoken");
    if (String(choices).length < 6000) formData.set("training", choices);
  });
}
document.addEventListener("htmx:afterSwap", showWhatApplies);
// An answer that did not come must not leave the last one standing.
function showNoAnswer({ detail }) {
  if (!detail.target?.matches("[data-from-server]")) return;
  const textContent = "The server did not answer. Check your connection, and try again.";
  detail.target.replaceChildren(Object.assign(document.createElement("p"), { className: "notice bad", textContent }));
}
for (const failure of ["htmx:sendError", "htmx:responseError"]) document.addEventListener(failure, showNoAnswer);
// The item is gone or the session has ended; the page itself will say which.
document.addEventListener("htmx:responseError", (event) => event.detail.xhr.status < 500 && location.reload());
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (new URL(detail.xhr.responseURL).pathname !== "/sign-in/") return;
  detail.shouldSwap = false;
  location.reload();
});
// Back puts the fields as they were, but not the sentence that went with them.
addEventListener("pageshow", () => {
  const restored = document.querySelector("#split input:checked:not([checked]), #training option:checked:not([selected], :first-child)");
  if (restored) setTimeout(() => document.getElementById("split").dispatchEvent(new Event("change", { bubbles: true })));
});
document.querySelector("dialog[data-open]")?.showModal();
showWhatApplies();
