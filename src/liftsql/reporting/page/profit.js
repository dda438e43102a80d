// The page's only arithmetic: a payoff's sum of products at each point that SQL computed.

const CELLS = ["tp", "fp", "fn", "tn"];
const TIE = 1e-12;

const totalWeight = (point) => point.tp + point.fp + point.fn + point.tn;

/** A model's points, highest threshold first, with their profit under the current payoff. */
function pointsOf(results) {
  results.unpacked ??= rowsOf(results.points);
  return results.unpacked.map((point) => {
    const total = CELLS.reduce((sum, cell) => sum + point[cell] * state.payoff[cell], 0);
    return { ...point, total_profit: total, average_profit: total / totalWeight(point) || 0 };
  });
}

/** Exact, since the points include the whole ROC convex hull. Of equals, the highest threshold wins. */
function bestPoint(points, goal) {
  const column = goal === "profit" ? "total_profit" : goal;
  const allowed = points.filter(
    (point) => point[column] !== null && (point.within_capacity || !state.limited),
  );
  const size = (...cells) => cells.reduce((sum, cell) => sum + Math.abs(state.payoff[cell]), 0);
  const stake = points[0].fn * size("tp", "fn") + points[0].tn * size("fp", "tn");
  const floor = Math.max(...allowed.map((point) => point[column])) - TIE * (goal === "profit" ? stake : 1);
  return allowed.find((point) => point[column] >= floor) ?? points[0];
}

function chosenPoint(points) {
  return state.goal
    ? bestPoint(points, state.goal)
    : points.findLast((point) => point.threshold >= state.threshold);
}

/** What `profit_summary` says of the optimum. SQL computed it, so there is none for a payoff typed here. */
const summaryOf = (results) => results.summaries[state.preset];

const hasInterval = (summary, point) => summary?.threshold === point.threshold && summary.profit_low !== null;

const payoffText = () => CELLS.map((cell) => `${cell}=${state.payoff[cell]}`).join(",");
