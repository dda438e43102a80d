// The rows of a profit chart, in the roles that its spec draws.

/** Infinity has no place on an axis; just past the highest score means the same. */
function placeForNobody(points) {
  const scores = points.map((point) => point.threshold).filter(Number.isFinite);
  const [low, high] = [Math.min(...scores), Math.max(...scores)];
  return high + 0.02 * (high - low || Math.abs(high) || 1);
}

/** On the zoomed scale, only the stretch that beats both flagging nobody and flagging everybody. */
function visiblePoints(points, ...kept) {
  if (state.scale === "full") return points;
  const floor = Math.max(points[0].total_profit, points.at(-1).total_profit);
  const wanted = (point) => point.total_profit > floor || kept.includes(point);
  return points.slice(Math.max(points.findIndex(wanted) - 1, 0), points.findLastIndex(wanted) + 2);
}

function profitRows({ series, points, best, chosen, summary, label, nobodyAt, showCapacity }) {
  const x = state.against;
  const visible = visiblePoints(points, best, chosen);
  const rows = [
    ...visible.map((point) => ({ ...point, role: "line" })),
    { ...chosen, role: "chosen", label },
    { ...best, role: "best" },
  ];
  if (summary) {
    const plateau = visible.filter(
      (p) => p.threshold >= summary.plateau_low && p.threshold <= summary.plateau_high,
    );
    if (summary.plateau_low !== null && plateau.length) {
      rows.push({ role: "plateau", [x]: plateau[0][x], until: plateau.at(-1)[x] });
    }
    const unit = state.measure === "total_profit" ? 1 : totalWeight(best);
    if (hasInterval(summary, chosen)) {
      rows.push({
        role: "interval",
        [x]: chosen[x],
        low: summary.profit_low / unit,
        high: summary.profit_high / unit,
      });
    }
  }
  if (showCapacity && !visible.at(-1).within_capacity) {
    const edge = visible.findLast((point) => point.within_capacity) ?? visible[0];
    rows.push({
      role: "beyond",
      [x]: edge[x],
      until: visible.at(-1)[x],
      label: `Capacity: ${report.capacity}`,
    });
  }
  const placed = (value) => (value === Infinity ? nobodyAt : value);
  return rows.map((row) => ({ ...row, series, threshold: placed(row.threshold), until: placed(row.until) }));
}

/** A curve as the CSV button gives it. */
const curveTable = (model, points) =>
  points.map(({ shown, within_capacity, ...columns }) => ({ model: report.models[model].name, ...columns }));
