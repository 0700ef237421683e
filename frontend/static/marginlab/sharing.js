// The Share box shows what the server last said, or that it did not answer.
const dialog = document.getElementById("share");
let focused;

function refresh() {
  const box = document.getElementById("sharing");
  if (dialog.open) htmx.ajax("GET", box.dataset.source, { target: box, swap: "outerHTML" });
}

function showFailure() {
  for (const form of dialog.querySelectorAll("form")) form.reset();
  dialog.querySelector("[role=alert]").hidden = false;
}

if (dialog) {
  document.querySelector("[data-opens=share]").addEventListener("click", () => setTimeout(refresh));
  addEventListener("online", refresh);
  for (const failure of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) dialog.addEventListener(failure, showFailure);
  // The controls are disabled while a change is on its way, which takes the keyboard's focus from them.
  dialog.addEventListener("focusin", ({ target }) => (focused = target.id));
  dialog.addEventListener("htmx:afterSettle", () => document.getElementById(focused)?.focus());
}
