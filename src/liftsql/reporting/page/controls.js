// Every control changes the state through `update`, and nothing else.

const numbered = (names) => names.map((name, number) => [number, name]);

const MEASURES = [
  ["average_profit", "Average profit"],
  ["total_profit", "Total profit"],
];
const AXES = [
  ["threshold", "by threshold"],
  ["share_flagged", "by share flagged"],
];
const modelNames = numbered(report.models.map(({ name }) => name));

// For each select: the part of the state that it sets, and its options.
const SELECTS = {
  model: ["model", report.kind === "multiclass" ? [] : modelNames],
  class: ["model", report.kind === "multiclass" ? modelNames : []],
  challenger: ["challenger", modelNames.slice(1)],
  selection: ["selection", numbered(report.selections)],
  slice: ["slice", numbered(report.slices)],
  payoff: ["preset", [...numbered(report.payoffs.map(({ name }) => name)), [-1, "Edited"]]],
  bins: ["bins", report.binCounts.map((count) => [count, String(count)])],
  order: [
    "order",
    [
      ["ascending", "Lowest first"],
      ["descending", "Highest first"],
    ],
  ],
  scale: [
    "scale",
    [
      ["full", "Full range"],
      ["zoomed", "Zoomed in"],
    ],
  ],
  measure: ["measure", MEASURES],
  against: ["against", AXES],
  "compared-measure": ["measure", MEASURES],
  "compared-against": ["against", AXES],
  curve: ["curve", Object.entries(report.curves).map(([kind, { short }]) => [kind, short])],
};

function connectControls() {
  for (const [id, [key, options]] of Object.entries(SELECTS)) {
    const select = byId(id);
    select.append(...options.map(([value, label]) => new Option(label, value)));
    select.onchange = () => {
      const [value] = options[select.selectedIndex];
      if (key === "preset") choosePayoff(value);
      else update({ [key]: value, openBin: key === "scale" ? state.openBin : null });
    };
  }
  byId("payoff").lastChild.hidden = true;
  for (const cell of CELLS) byId(`payoff-${cell}`).oninput = () => editPayoff(cell);
  byId("payoff-name").oninput = () => update({});
  byId("capacity").onchange = (event) => update({ limited: event.target.checked });
  byId("threshold").oninput = (event) =>
    setThreshold(sliderOrder(pointsOf(resultsOf(state.model)))[event.target.value]);

  document.addEventListener("click", ({ target }) => {
    const { view, goal, bin, copy, download } = target.dataset ?? {};
    if (view) update({ view });
    if (goal) update({ goal });
    if (bin) update({ openBin: Number(bin) });
    if (copy) copyText(target, byId(copy));
    if (download) (download === "png" ? downloadPng : downloadCsv)(target.closest("figure").id);
  });
}

function choosePayoff(preset) {
  const payoff = { ...report.payoffs[preset].cells };
  for (const cell of CELLS) {
    byId(`payoff-${cell}`).value = payoff[cell];
    byId(`payoff-${cell}`).removeAttribute("aria-invalid");
  }
  update({ preset, payoff });
}

function editPayoff(cell) {
  const input = byId(`payoff-${cell}`);
  // An empty cell is 0. Half a number, such as a lone minus, leaves the last whole one in force.
  const isValid = !input.validity.badInput && Math.abs(Number(input.value)) < 1e100;
  input.setAttribute("aria-invalid", !isValid);
  if (!isValid) return;
  const payoff = { ...state.payoff, [cell]: Number(input.value) };
  const preset = report.payoffs.findIndex(({ cells }) => CELLS.every((each) => cells[each] === payoff[each]));
  update({ payoff, preset });
}

async function copyText(button, code) {
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
  } catch {
    // Some viewers deny a page the clipboard. The text is selected, so the keyboard can do it.
    button.textContent = "Ctrl+C";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

/** Show the controls that the current view obeys and that offer a choice, set to the state. */
function showControls() {
  const { view } = state;
  const applies = {
    model: view !== "comparison",
    payoff: view !== "lift" && report.kind === "binary",
    bins: view !== "decision",
    order: view !== "decision",
  };
  for (const [id, [key, options]] of Object.entries(SELECTS)) {
    byId(id).value = state[key];
    const alwaysShown = id === "selection" ? report.partition : id === "class" || id === "model";
    (byId(`${id}-control`) ?? byId(id)).hidden =
      applies[id] === false || options.length < (alwaysShown ? 1 : 2);
  }
  for (const tab of document.querySelectorAll("[data-view]"))
    tab.setAttribute("aria-selected", tab.dataset.view === view);
}
