// Draws each <figure data-figure>. It imports nothing, so the offline report can hold it as it is.
const LIGHT_INK = "#1f2430";
const offline = JSON.parse(document.getElementById("offline-figures")?.textContent ?? "null");
const darkMode = matchMedia("(prefers-color-scheme: dark)");
const drawn = new Map();
const latest = new Map();

async function load(figure) {
  if (offline) return JSON.stringify(offline[figure.dataset.figure]);
  const view = figure.querySelector("[data-view]");
  const query = new URLSearchParams(view ? [...new FormData(view)].filter(([, value]) => value) : []);
  const reply = await fetch(`${figure.dataset.source}?${query}`, { headers: { Accept: "application/json" } });
  if (!reply.ok) throw new Error((await reply.json()).error.message);
  return reply.text();
}

async function refresh(figure) {
  const caption = figure.querySelector("figcaption");
  const request = load(figure);
  latest.set(figure, request);
  try {
    const text = await request;
    if (latest.get(figure) !== request || (text === drawn.get(figure) && !caption.className)) return;
    drawn.set(figure, text);
    await draw(figure);
  } catch (error) {
    Object.assign(caption, { textContent: error.message, className: "fault" });
  }
}

async function draw(figure) {
  const ink = getComputedStyle(figure).getPropertyValue("--ink").trim();
  const themed = (key, value) => (key === "color" && value === LIGHT_INK ? ink : value);
  const { data, layout, frames } = JSON.parse(drawn.get(figure), themed);
  const plot = figure.querySelector(".plot");
  for (const trace of data) {
    trace.visible = figure.querySelector(`[data-part="${trace.meta?.part}"]`)?.checked ?? true;
  }
  if (figure.classList.contains("small")) {
    layout.showlegend = false;
    layout.xaxis.title = layout.yaxis.title = {};
  }
  if (plot.clientWidth < 450) {
    layout.font.size = 11;
    for (const { marker } of data.filter((trace) => trace.marker?.line)) {
      marker.size *= 0.6;
      marker.line.width *= 0.6;
    }
  }
  layout.modebar = { bgcolor: "rgba(0,0,0,0)", color: "#868d9b", activecolor: ink, orientation: "v" };
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
  if ("live" in figure.dataset) layout.uirevision = "keep the zoom";
  const config = {
    responsive: true,
    displaylogo: false,
    showSendToCloud: false,
    modeBarButtons: [[{ name: "Save as PNG", icon: Plotly.Icons.camera, click: () => save(figure) }, "resetScale2d"]],
  };
  const first = !plot.data;
  await Plotly.react(plot, { data, layout, frames, config });
  Object.assign(figure.querySelector("figcaption"), { textContent: layout.meta.caption, className: "" });
  if (first && figure.dataset.figure === "boundary") plot.on("plotly_click", ({ points }) => pick(points[0]));
  figure.dataset.drawn = "";
}

function save(figure) {
  const { data, layout, clientWidth: width, clientHeight: height } = figure.querySelector(".plot");
  const opaque = { ...layout, paper_bgcolor: getComputedStyle(figure).backgroundColor };
  Plotly.downloadImage({ data, layout: opaque }, { format: "png", filename: figure.dataset.figure, width, height, scale: 2 });
}

function pick({ customdata: row, data, x, xaxis }) {
  if (!row) return;
  const side = data.meta.part;
  pointAt(row, side);
  if (offline) return;
  const table = document.querySelector("[data-vectors]");
  if (table && side === "train") htmx.ajax("GET", `${table.dataset.vectors}&row=${row}`, { source: table, target: "#vectors" });
  const why = document.getElementById("why");
  if (!why) return;
  why.classList.toggle("left", x > (xaxis.range[0] + xaxis.range[1]) / 2); // so as not to cover the point
  htmx.ajax("GET", `${why.dataset.source}?side=${side}&row=${row}`, { source: why, target: why })
    .then(() => why.scrollIntoView({ behavior: "smooth", block: "nearest" }), () => {});
}

// A test file numbers its rows afresh, so a row is known by its side too.
function pointAt(row, side) {
  const plot = document.querySelector("[data-figure=boundary] .plot");
  const trace = plot.data?.find((each) => each.meta?.part === side && each.customdata.includes(row));
  const at = trace?.customdata.indexOf(row);
  const place = trace
    ? { x: trace.x[at], y: trace.y[at], text: `Row ${row}`, ax: 30, ay: -40, arrowcolor: plot.layout.font.color, standoff: 6 }
    : { xref: "paper", yref: "paper", x: 0.5, y: 0.98, showarrow: false, text: `Row ${row} is not among the points drawn` };
  Plotly.relayout(plot, { annotations: [{ ...place, bgcolor: getComputedStyle(plot.parentNode).backgroundColor, borderpad: 3 }] });
  plot.scrollIntoView({ behavior: "smooth", block: "nearest" });
}

function changeView(figure, form) {
  const mode = form.querySelector("[data-mode]")?.value ?? "margin";
  for (const select of form.querySelectorAll("[data-for]")) select.disabled = select.dataset.for !== mode;
  const { focus, against, x, y } = form.elements;
  if (against) against.disabled ||= !focus.value;
  if (against && against.value === focus.value) against.value = "";
  if (x && x.value === y.value) y.selectedIndex = (y.selectedIndex + 1) % y.length;
  refresh(figure);
}

async function keepFresh(figure) {
  if (!document.hidden) await refresh(figure);
  setTimeout(keepFresh, 1000, figure);
}

const approaching = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    approaching.unobserve(target);
    "live" in target.dataset ? keepFresh(target) : refresh(target);
  }
}, { rootMargin: "150px" });

for (const figure of document.querySelectorAll("[data-figure]")) {
  approaching.observe(figure);
  figure.querySelector("[data-view]")?.addEventListener("change", ({ target }) =>
    target.dataset.part ? draw(figure) : changeView(figure, target.form));
}
document.addEventListener("click", ({ target }) => target.dataset.row && pointAt(Number(target.dataset.row), "train"));
document.querySelector(".ranked")?.addEventListener("change", ({ target }) => {
  for (const figure of document.querySelectorAll("[data-response]")) figure.hidden = figure.dataset.response !== target.value;
  const plot = document.querySelector("[data-response][data-drawn]:not([hidden]) .plot");
  if (plot) Plotly.Plots.resize(plot);
});
darkMode.addEventListener("change", () => [...drawn.keys()].forEach(draw));
addEventListener("beforeprint", () => [...document.querySelectorAll("[data-figure]")].filter((figure) => figure.checkVisibility()).forEach(refresh));
