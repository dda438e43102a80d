// What SQL computed, and which part of it the reader is looking at.

// JSON has no infinity, so the page's data spells it as an object.
const report = JSON.parse(byId("data").textContent, (_, value) =>
  value?.infinity ? value.infinity * Infinity : value,
);

const state = {
  view: report.kind === "binary" ? "decision" : "lift",
  model: 0, // or, for multiclass data, the class
  challenger: 1,
  selection: 0,
  slice: 0,
  bins: report.bins,
  order: "ascending",
  scale: "full",
  measure: "average_profit",
  against: "threshold",
  curve: "roc",
  payoff: { ...report.payoffs[0]?.cells },
  preset: 0, // the payoff that the cells equal; -1 if there is none
  goal: "profit", // null once the reader sets a threshold
  threshold: Infinity,
  limited: report.capacity !== null,
  openBin: null,
};

/** The results for one model on the chosen rows; undefined if there are no such rows. */
const resultsOf = (model) => report.results[`${model}/${state.selection}/${state.slice}`];

/** Tables travel by column, which is far smaller. */
function rowsOf(table) {
  const names = Object.keys(table);
  return table[names[0]].map((_, row) => Object.fromEntries(names.map((name) => [name, table[name][row]])));
}

/** The chosen rows in words, for a chart that leaves the page. */
function context(...more) {
  const selection = report.partition && `${report.partition} = ${report.selections[state.selection]}`;
  return caption(...more, selection, report.slices.length > 1 && report.slices[state.slice]);
}
