// The lift view, and the source rows behind its outer bins.

const PER_EXPOSURE = report.exposure ? "/Exposure" : "";

/** Descending order numbers the same bins from the top. */
const binNumber = (bin) => (state.order === "ascending" ? bin : state.bins + 1 - bin);

function binsOf(tables) {
  const bins = rowsOf(tables[state.bins]).map((row) => ({ ...row, bin: binNumber(row.bin) }));
  return bins.sort((a, b) => a.bin - b.bin);
}

function lineRows(bins, series, column) {
  const spread = (bin) => (column === "mean_actual" ? { low: bin.actual_low, high: bin.actual_high } : {});
  return bins.map((bin) => ({ ...bin, ...spread(bin), role: "line", series, value: bin[column] }));
}

async function showLift(results) {
  const { name } = report.models[state.model];
  const bins = binsOf(results.lift);
  const ends = results.ends ? rowsOf(results.ends.bins[state.bins]) : [];
  const marked = new Set(ends.map((row) => binNumber(row.bin)));
  showLiftTiles(results, bins);
  showSourceRows(results, ends, marked);
  await draw("lift-chart", {
    name: `lift ${state.scale}`,
    rows: [
      ...bins.map((bin) => ({ ...bin, role: "bin", marked: marked.has(bin.bin) })),
      ...lineRows(bins, `Actual${PER_EXPOSURE}`, "mean_actual"),
      ...lineRows(bins, `Predicted${PER_EXPOSURE}`, "mean_predicted"),
    ],
    table: bins,
    title: "Lift chart",
    subtitle: context(report.kind === "multiclass" ? `class ${name}` : name),
    note: [
      `Bin 1 holds the ${state.order === "ascending" ? "lowest" : "highest"} predictions.`,
      "The band is the actuals' 95% interval.",
      marked.size ? "Click a shaded bin to see its rows." : "",
    ].join(" "),
    onClick: (_, datum) => marked.has(datum?.bin) && update({ openBin: datum.bin }),
  });
}

function showLiftTiles({ overall }, bins) {
  const top = state.order === "ascending" ? bins.at(-1) : bins[0];
  const per = report.exposure ? " per unit of exposure" : "";
  showTiles("lift-tiles", [
    [
      "Lift in the top bin",
      top.lift === null ? MISSING : `${significant(top.lift)}×`,
      `it holds ${percent(top.cumulative_gain)} of the actual total`,
    ],
    [
      `Actual${per}`,
      amount(overall.mean_actual),
      overall.actual_low === null
        ? ""
        : `95% interval ${amount(overall.actual_low)} to ${amount(overall.actual_high)}`,
    ],
    [
      `Predicted${per}`,
      amount(overall.mean_predicted),
      overall.bias === null ? "" : `bias ${signedPercent(overall.bias)}`,
    ],
    report.kind === "multiclass"
      ? ["Rows", whole(overall.row_count), "this class against the rest"]
      : ["Normalized Gini", fixed(overall.normalized_gini), `over ${counted(overall.row_count, "row")}`],
  ]);
}

function showSourceRows(results, ends, marked) {
  const card = byId("rows-card");
  card.hidden = !marked.size;
  if (card.hidden) return;
  const inBin = ends.filter((end) => binNumber(end.bin) === state.openBin);
  const rows = inBin.map((end) => results.ends.rows[end.row]);
  if (inBin[0]?.bin > state.bins / 2) rows.reverse(); // the most extreme first, at either end
  const button = (bin) => {
    const made = element("button", `Bin ${bin}`);
    made.dataset.bin = bin;
    made.setAttribute("aria-pressed", bin === state.openBin);
    return made;
  };
  byId("marked-bins").replaceChildren(...[...marked].sort((a, b) => a - b).map(button));
  card.querySelector("h2").textContent = rows.length
    ? `Bin ${state.openBin}: ${counted(rows.length, "row")} among the lowest and highest ${report.perSide}`
    : `The lowest and highest ${report.perSide} rows`;
  card.querySelector(".scroll").hidden = byId("rows-download").hidden = !rows.length;
  const text = (value) =>
    String(typeof value === "number" && value % 1 ? +value.toPrecision(10) : (value ?? ""));
  showTable(
    "rows",
    results.ends.columns,
    rows.map((row) => row.map(text)),
  );
  byId("rows-download").onclick = () => saveCsv(results.ends.columns, rows, `bin_${state.openBin}`);
}
