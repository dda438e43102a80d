// Start-up, and the one path from a change of state to the screen.

const VIEWS = { decision: showDecision, lift: showLift, comparison: showComparison };

let isStale = false;

/** Charts draw asynchronously. Changes that come meanwhile, as from a slider, share the next drawing. */
async function update(changes) {
  Object.assign(state, changes);
  isStale = true;
  if (document.body.ariaBusy === "true") return;
  document.body.ariaBusy = "true";
  try {
    while (isStale) {
      isStale = false;
      await show();
    }
  } finally {
    document.body.ariaBusy = "false";
  }
}

async function show() {
  const results = resultsOf(state.model);
  showControls();
  byId("notices").replaceChildren(...notices(results).map((text) => element("p", text, "notice")));
  for (const view of Object.keys(VIEWS)) byId(view).hidden = view !== state.view || !results?.lift;
  if (results?.lift) await VIEWS[state.view](results);
}

function notices(results) {
  const skipped = results?.skipped
    ? [
        `${counted(results.skipped, "row")} left out: a needed value is missing${report.exposure ? ", or the exposure is zero" : ""}.`,
      ]
    : [];
  if (!results?.lift) return ["This data selection and slice have no usable rows in common.", ...skipped];
  const shown = state.view === "comparison" ? report.models.keys() : [state.model];
  const aboutModels = [...shown].flatMap((model) => {
    const { isConstant, advice } = resultsOf(model);
    const { name } = report.models[model];
    return [
      isConstant && `${name} gives every row the same score, so it cannot rank them: it flags all or none.`,
      advice && state.view !== "decision" && `${name}: ${advice}`,
    ];
  });
  return [...aboutModels.filter(Boolean), ...skipped];
}

function start() {
  const isBinary = report.kind === "binary";
  const isComparable = report.models.length > 1 && report.kind !== "multiclass";
  byId("about").textContent = report.about;
  document.querySelector("nav").hidden = !isBinary && !isComparable;
  document.querySelector("[data-view=decision]").hidden = byId("profits-chart").hidden = !isBinary;
  document.querySelector("[data-view=comparison]").hidden = !isComparable;
  byId("capacity-control").hidden = report.capacity === null;
  byId("capacity-control").lastChild.textContent = `Maximize within the capacity of ${report.capacity}`;
  connectControls();
  // Not the body, whose height changes with every drawing.
  new ResizeObserver(() => update({})).observe(document.querySelector(".masthead"));
  if (isBinary) choosePayoff(0);
  else update({});
}

start();
