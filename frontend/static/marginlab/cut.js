// The server works out each cut. This keeps the slider, the gains chart and the prediction forms in step with it.
const form = document.getElementById("cut");

function follow({ detail }) {
  const outcome = form.querySelector("[data-threshold]");
  if (!outcome) return;
  if (detail.requestConfig.verb === "post") outcome.focus({ preventScroll: true }); // its button is gone
  const { threshold, percent, chosenBy } = outcome.dataset;
  if (chosenBy === "model") form.elements.way.value = "threshold";
  if (chosenBy !== "threshold") form.elements.cut.value = form.elements.slider.value = percent;
  for (const input of document.querySelectorAll("[data-follows-cut]")) input.value = chosenBy === "model" ? "" : percent;
  const marked = document.querySelector("[data-figure=gains] [name=threshold]");
  marked.value = threshold;
  marked.dispatchEvent(new Event("change", { bubbles: true }));
}

if (form) {
  const { cut, slider } = form.elements;
  slider.addEventListener("input", () => (cut.value = slider.value));
  cut.addEventListener("input", () => cut.value && (slider.value = cut.value));
  form.addEventListener("htmx:afterSwap", follow);
}
