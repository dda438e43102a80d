// Drawing a chart into its card, and downloading it. The specs are those of liftsql.plot.

const specs = JSON.parse(byId("specs").textContent);
const figures = new Map();

/**
 * Show `rows` in the figure `id` with the spec `name`.
 * `table` is what the CSV button gives, and `subtitle` goes on the PNG.
 */
async function draw(id, { name, rows, table, title, subtitle, note = "", onClick }) {
  const card = byId(id);
  const holder = card.querySelector(".chart");
  const shape = `${name} ${holder.clientWidth}`;
  let { view, shape: drawnShape } = figures.get(id) ?? {};
  if (shape === drawnShape) {
    await view.data("rows", rows).resize().runAsync();
  } else {
    view?.finalize();
    const size = { width: holder.clientWidth, padding: 4, autosize: { type: "fit-x", contains: "padding" } };
    view = await embed(holder, name, rows, size);
    view.addEventListener("click", (event, item) =>
      figures.get(id).onClick?.(pointer(view, event), item?.datum),
    );
  }
  card.querySelector("h2").textContent = title;
  card.querySelector("figcaption").textContent = note;
  figures.set(id, { view, shape, name, rows, table, title, subtitle, onClick });
}

async function embed(holder, name, rows, overrides) {
  const spec = { ...specs[name], ...overrides, datasets: { rows: rows.map((row) => ({ ...row })) } };
  const target = element("div", []);
  // Errors only: Vega warns of every layer that has nothing to draw.
  const { view } = await vegaEmbed(target, spec, { renderer: "svg", actions: false, logLevel: 1 });
  holder.replaceChildren(target);
  return view;
}

/** Where a click fell, as how far right of it and below it a value lies, in pixels. */
function pointer(view, event) {
  const box = view.container().querySelector("svg").getBoundingClientRect();
  const [left, top] = view.origin();
  const x = event.clientX - box.left - left - view.padding().left;
  const y = event.clientY - box.top - top - view.padding().top;
  return { dx: (value) => view.scale("x")(value) - x, dy: (value) => view.scale("y")(value) - y };
}

async function downloadPng(id) {
  const { name, rows, title, subtitle } = figures.get(id);
  // Drawn afresh, so that a phone and a wide screen give the same picture, and it carries its title.
  const heading = { ...report.titleStyle, text: title, subtitle };
  const view = await embed(element("div", []), name, rows, { width: 640, padding: 16, title: heading });
  const canvas = await view.toCanvas(2);
  view.finalize();
  save(await new Promise((resolve) => canvas.toBlob(resolve)), `${fileName(title)}.png`);
}

function downloadCsv(id) {
  const { table, title } = figures.get(id);
  saveCsv(Object.keys(table[0]), table.map(Object.values), fileName(title));
}

function saveCsv(headings, rows, name) {
  const lines = [headings, ...rows].map((cells) => cells.map(csvField).join(",") + "\n");
  save(new Blob(lines, { type: "text/csv" }), `${name}.csv`);
}

function csvField(value) {
  if (typeof value !== "string") return String(value ?? "").replace("Infinity", "inf");
  // A spreadsheet would run such text as a formula.
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) && !/^-?\d+(\.\d+)?$/.test(value) ? `'${value}` : value;
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

const fileName = (title) => title.toLowerCase().replace(/[^a-z0-9]+/g, "_");

function save(blob, name) {
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(blob),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
