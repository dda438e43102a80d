// The comparison view: every model on the same rows.

async function showComparison() {
  const models = report.models.map(({ name }, number) => ({ name, number, results: resultsOf(number) }));
  if (report.kind === "binary") {
    for (const model of models) {
      model.points = pointsOf(model.results);
      model.best = bestPoint(model.points, "profit");
    }
    await drawProfits(models);
  }
  showRanking(models);
  await drawActuals(models);
  await drawDualLift(models[0], models[state.challenger]);
}

function showRanking(models) {
  const byProfit = {
    [state.limited ? "Best profit within capacity" : "Best profit"]: ({ best }) => amount(best.total_profit),
    "Average profit": ({ best }) => amount(best.average_profit),
    "At threshold": ({ best }) => best.shown,
    Flagged: ({ best }) => percent(best.share_flagged),
    "AUC (95% interval)": ({ results }) => aucText(results.ranking),
  };
  const byLift = {
    "Normalized Gini": ({ results }) => fixed(results.overall.normalized_gini),
    Actual: ({ results }) => amount(results.overall.mean_actual),
    Predicted: ({ results }) => amount(results.overall.mean_predicted),
  };
  const columns = {
    Model: ({ name }) => name,
    ...(report.kind === "binary" ? byProfit : byLift),
    Bias: ({ results }) => signedPercent(results.overall.bias),
  };
  const cells = (model) => Object.values(columns).map((cell) => cell(model));
  showTable("ranking", Object.keys(columns), models.map(cells));
}

function drawProfits(models) {
  const nobodyAt = placeForNobody(models.flatMap(({ points }) => [points[1], points.at(-1)]));
  // Each model reaches the capacity at a threshold of its own, but at the same share.
  const showCapacity = (number) => state.limited && state.against === "share_flagged" && number === 0;
  const rows = ({ name, number, points, best }) =>
    profitRows({ series: name, points, best, chosen: best, nobodyAt, showCapacity: showCapacity(number) });
  return draw("profits-chart", {
    name: `profits ${state.against} ${state.measure}`,
    rows: models.flatMap(rows),
    table: models.flatMap(({ number, points }) => curveTable(number, points)),
    title: "Profit curves",
    subtitle: context(`payoff ${payoffText()}`),
    note: `Each circle marks a model's maximum${state.limited ? " within capacity" : ""}, under the payoff ${payoffText()}.`,
  });
}

function drawActuals(models) {
  const binned = models.map(({ name, results }) => ({ name, bins: binsOf(results.lift) }));
  return draw("actuals-chart", {
    name: `models ${state.scale}`,
    rows: binned.flatMap(({ name, bins }) => lineRows(bins, name, "mean_actual")),
    table: binned.flatMap(({ name, bins }) => bins.map((bin) => ({ model: name, ...bin }))),
    title: "Actuals by model",
    subtitle: context(),
    note: "The steeper a line, the better that model tells high from low.",
  });
}

function drawDualLift(model, challenger) {
  const bins = binsOf(challenger.results.dual);
  const [first, last] = state.order === "ascending" ? ["below", "above"] : ["above", "below"];
  return draw("dual-chart", {
    name: `dual_lift ${state.scale}`,
    rows: [
      ...bins.map((bin) => ({ ...bin, role: "bin" })),
      ...lineRows(bins, `Actual${PER_EXPOSURE}`, "mean_actual"),
      // The space keeps a model that is called "Actual" a series of its own.
      ...lineRows(bins, `${model.name} `, "mean_predicted"),
      ...lineRows(bins, `${challenger.name} `, "mean_challenger"),
    ],
    table: bins,
    title: "Dual lift",
    subtitle: context(`${challenger.name} against ${model.name}`),
    note: `From where ${challenger.name} is furthest ${first} ${model.name} to where it is furthest ${last}. The better model stays nearer the actuals.`,
  });
}
