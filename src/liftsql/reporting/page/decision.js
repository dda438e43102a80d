// The profit view: one threshold, shared by every chart and number in it.

async function showDecision(results) {
  const points = pointsOf(results);
  const chosen = chosenPoint(points);
  showDecisionTiles(results, points, chosen);
  showThreshold(results, points, chosen);
  showMatrix(chosen);
  showMetrics(results, chosen);
  await drawProfit(results, points, chosen);
  await drawRates(points, chosen);
  await drawDistribution(results, points, chosen);
}

const setThreshold = (point) => update({ goal: null, threshold: point.threshold });

const nearest = (points, distance) => points.reduce((a, b) => (distance(b) < distance(a) ? b : a));

/** On an axis of scores, a click between two of them decides as the higher does, unless it all but hits one. */
function pointAtScore(points, click) {
  const nobodyAt = placeForNobody(points);
  const dx = (point) => click.dx(Math.min(point.threshold, nobodyAt));
  const closest = nearest(points, (point) => Math.abs(dx(point)));
  return Math.abs(dx(closest)) < 8 ? closest : (points.findLast((point) => dx(point) >= 0) ?? points[0]);
}

const pointAtShare = (points, click) => nearest(points, (point) => Math.abs(click.dx(point.share_flagged)));

function showDecisionTiles(results, points, chosen) {
  const summary = summaryOf(results);
  const goal = { profit: "profit", f1: "F1", mcc: "MCC" }[state.goal];
  showTiles("decision-tiles", [
    [
      "Total profit",
      amount(chosen.total_profit),
      hasInterval(summary, chosen)
        ? `95% interval ${amount(summary.profit_low)} to ${amount(summary.profit_high)}`
        : `the maximum is ${amount(bestPoint(points, "profit").total_profit)}`,
    ],
    [
      "Threshold",
      chosen.shown,
      goal ? `maximizes ${goal}${state.limited ? " within capacity" : ""}` : "set by hand",
    ],
    [
      "Flagged",
      percent(chosen.share_flagged),
      `${whole(chosen.rows_flagged)} of ${counted(points.at(-1).rows_flagged, "row")}`,
    ],
    [
      "Profit if nobody is flagged",
      amount(points[0].total_profit),
      `if everybody is: ${amount(points.at(-1).total_profit)}`,
    ],
  ]);
}

/** The slider runs the same way as the profit curve's axis. */
const sliderOrder = (points) => (state.against === "threshold" ? points.toReversed() : points);

function showThreshold(results, points, chosen) {
  const slider = byId("threshold");
  slider.max = points.length - 1;
  slider.value = sliderOrder(points).indexOf(chosen);
  slider.setAttribute("aria-valuetext", chosen.shown);
  for (const button of document.querySelectorAll("[data-goal]")) {
    button.setAttribute("aria-pressed", button.dataset.goal === state.goal);
  }
  const [before, after] = report.models[state.model].condition;
  // Without an exponent SQL reads a DECIMAL, which can land on another double.
  const constant = chosen.shown.includes("e") ? chosen.shown : `${chosen.shown}e0`;
  byId("condition").textContent = chosen.threshold === Infinity ? "FALSE" : before + constant + after;
}

function showMatrix(chosen) {
  byId("matrix").classList.toggle("long-numbers", totalWeight(chosen) >= 1e7);
  for (const cell of CELLS) byId(`count-${cell}`).textContent = amount(chosen[cell]);
  byId("matrix-hint").textContent =
    `${report.weighted ? "Weighted counts" : "Rows"} times their payoffs, which you can edit.`;
  const name = byId("payoff-name").value.trim() || "my_payoff";
  const target = `--db ${shellWord(report.database)}`;
  byId("save-command").textContent = name.startsWith("-")
    ? `liftsql payoff set ${target} -- ${shellWord(name)} ${payoffText()}`
    : `liftsql payoff set ${shellWord(name)} ${payoffText()} ${target}`;
}

const shellWord = (text) => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`);

function showMetrics(results, chosen) {
  const metrics = [
    ["Average profit", amount(chosen.average_profit)],
    ["Precision", percent(chosen.precision)],
    ["Recall (true positive rate)", percent(chosen.tpr)],
    ["False positive rate", percent(chosen.fpr)],
    ["Negative predictive value", percent(chosen.npv)],
    ["Accuracy", percent(chosen.accuracy)],
    ["F1", fixed(chosen.f1)],
    ["MCC", fixed(chosen.mcc)],
    ["Lift", significant(chosen.lift)],
    ["AUC, over all thresholds", aucText(results.ranking)],
  ];
  const line = ([name, value]) => element("div", [element("dt", name), element("dd", value)]);
  byId("metrics").replaceChildren(...metrics.map(line));
}

const aucText = ({ auc, auc_low, auc_high }) =>
  auc_low == null ? fixed(auc) : `${fixed(auc)} (${fixed(auc_low)} to ${fixed(auc_high)})`;

function uncertaintyNote(summary, chosen) {
  if (!summary) return "The plateau and the interval show for the payoffs that this report was built with.";
  const plateau =
    summary.plateau && `Band: from ${summary.plateau.join(" to ")}, 95% of the best gain is kept.`;
  const interval =
    hasInterval(summary, chosen) && "Bar: the 95% interval; optimistic, as these rows chose the threshold.";
  return [plateau, interval].filter(Boolean).join(" ");
}

function drawProfit(results, points, chosen) {
  const { name } = report.models[state.model];
  const best = bestPoint(points, "profit");
  const summary = summaryOf(results);
  const nobodyAt = placeForNobody(points);
  const label = `${amount(chosen[state.measure])}, flagging ${chosen.rows_flagged ? percent(chosen.share_flagged) : "nobody"}`;
  return draw("profit-chart", {
    name: `profit ${state.against} ${state.measure}`,
    rows: profitRows({
      series: name,
      points,
      best,
      chosen,
      summary,
      label,
      nobodyAt,
      showCapacity: state.limited,
    }),
    table: curveTable(state.model, points),
    title: "Profit curve",
    subtitle: context(name, `payoff ${payoffText()}`),
    note: uncertaintyNote(summary, chosen),
    onClick: (click) =>
      setThreshold((state.against === "threshold" ? pointAtScore : pointAtShare)(points, click)),
  });
}

function drawRates(points, chosen) {
  const { name } = report.models[state.model];
  const { title, x, y } = report.curves[state.curve];
  const drawable = points.filter((point) => point[x] !== null && point[y] !== null);
  const everybody = points.at(-1)[y];
  const rows = [
    { role: "chance", [x]: 0, [y]: y === "tpr" ? 0 : everybody },
    { role: "chance", [x]: 1, [y]: everybody },
    ...drawable.map((point) => ({ ...point, role: "line" })),
    { ...chosen, role: "chosen" },
  ];
  return draw("rate-chart", {
    name: state.curve,
    rows: rows.map((row) => ({ ...row, series: name })),
    table: curveTable(state.model, points),
    title,
    subtitle: context(name),
    note: drawable.length ? "" : "This curve needs both events and non-events.",
    onClick: (click) =>
      drawable.length &&
      setThreshold(nearest(drawable, (point) => Math.hypot(click.dx(point[x]), click.dy(point[y])))),
  });
}

function drawDistribution(results, points, chosen) {
  const bands = rowsOf(results.distribution);
  // A constant score would have no width.
  const widened = (band) =>
    band.score_low < band.score_high
      ? band
      : { ...band, score_low: band.score_low - 0.5, score_high: band.score_high + 0.5 };
  const side = (series, column) =>
    bands.map((band) => ({ ...widened(band), role: "band", series, weight: band[column] }));
  return draw("distribution-chart", {
    name: "distribution",
    rows: [
      ...side("Non-events", "negative_weight"),
      ...side("Events", "positive_weight"),
      { role: "chosen", score_low: Math.min(chosen.threshold, placeForNobody(points)) },
    ],
    table: bands,
    title: "Score distribution",
    subtitle: context(report.models[state.model].name),
    onClick: (click) => setThreshold(pointAtScore(points, click)),
  });
}
