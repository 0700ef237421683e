// The Share box shows what the server last said, or that it did not confirm a change.
const dialog = document.getElementById("share");
let focused;

function refresh() {
  const box = document.getElementById("sharing");
  // A question could overtake a change that is on its way, whose answer will refresh the box anyway.
  if (dialog.open && !dialog.querySelector(".htmx-request")) htmx.ajax("GET", box.dataset.source, { source: box });
}

function showFailure(event) {
  event.stopPropagation(); // elsewhere a refusal reloads the page, which would hide this one
  document.getElementById("team").form.reset();
  dialog.querySelector("[role=alert]").hidden = false;
  if (!dialog.open) dialog.showModal();
}

if (dialog) {
  document.querySelector("[data-opens=share]").addEventListener("click", () => setTimeout(refresh));
  addEventListener("online", refresh);
  for (const failure of ["htmx:sendError", "htmx:timeout", "htmx:responseError"]) dialog.addEventListener(failure, showFailure);
  // The controls are disabled while a change is on its way, which takes the keyboard's focus from them.
  dialog.addEventListener("focusin", ({ target }) => (focused = target.id));
  dialog.addEventListener("htmx:afterSettle", () => document.getElementById(focused)?.focus());
}
