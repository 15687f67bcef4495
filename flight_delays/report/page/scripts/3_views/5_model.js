// The models: how they score, what that rests on, and whether their chances can be believed.

const MODELS = {
  planning: { name: "Planning", colour: "green", when: "from published history alone" },
  day_ahead: { name: "Day ahead", colour: "blue", when: "24 hours before departure" },
  two_hour: { name: "Two hours ahead", colour: "orange", when: "2 hours before departure" },
  route_rate: { name: "Route's late rate", colour: "grey", when: "the baseline" },
};
const METRICS = {
  auc: { name: "AUC", blind: () => 0.5 },
  pr_auc: { name: "PR AUC", blind: (late) => late },
  brier: { name: "Brier", blind: (late) => late * (1 - late), lower: true },
  ece: { name: "ECE", lower: true },
};
const TOP_FEATURES = 12;

const modelName = (model) => MODELS[model]?.name ?? spaced(model);
const modelColour = (model) => colour(MODELS[model]?.colour ?? "blue");
const scoresOf = (model) => lake.model.scores.find((row) => row.model === model);
const trainedModels = () => Object.keys(lake.model.importance ?? {});
const modelChoices = () => Object.fromEntries(trainedModels().toReversed().map((model) => [model, modelName(model)]));
const testPeriod = () => `${lake.model.scores[0].test_from} to ${lake.model.scores[0].test_to}`;
const outsideTest = () => ({ missing: `No flight of the test period, ${testPeriod()}, matches these filters. Widen them, or press Reset.` });

const NO_MODEL = {
  id: "no-model", title: "The model", filters: [],
  build: () => ({
    missing: lake.model.not_trained ? `No model was trained: ${lake.model.not_trained}`
      : "No model has been trained yet. `flight-delays run` trains three, and this view then shows their scores, reliability and inputs.",
  }),
};

const SCORES = {
  id: "scores", title: "Scores on the test period", bare: true, filters: [],
  build() {
    const { scores, label, stale, unserved } = lake.model;
    return {
      rows: scores,
      columns: [column("Model", (row) => modelName(row.model)), column("Flights", "rows", whole), ...Object.entries(METRICS).map(([key, { name }]) => column(name, key, score))],
      body: cards(scores.map((row) => ({
        label: modelName(row.model), value: score(row.auc), accent: modelColour(row.model),
        details: [`AUC, ${MODELS[row.model]?.when ?? ""}`, ...["pr_auc", "brier", "ece"].map((key) => [element("span", {}, METRICS[key].name), element("b", {}, score(row[key]))])],
      }))),
      notes: [
        `Will a flight ${label === "arr_del15" ? "arrive" : "leave"} 15 minutes late or more? Tested on ${counted(scores[0].rows, "flight")} from ${testPeriod()}, ` +
          `of which ${percent(scores[0].late_rate)} did. An AUC of 0.5 is a guess, and 1 is perfect.`,
        stale && "The lake has changed since these were trained. `flight-delays run` trains them again.",
        unserved.length > 0 && `Not served: ${unserved.map(modelName).join(", ")}. \`flight-delays models\` says why.`,
      ],
    };
  },
};

const RELIABILITY = {
  id: "reliability", title: "Reliability", half: true, filters: ["period", "carrier"],
  async build(filter) {
    const rows = (await sumBy("reliability", filter, ["model", "bin"])).sort((a, b) => a.model.localeCompare(b.model) || a.bin - b.bin).map((row) => ({
      ...row, said: row.expected / lake.probability_scale / row.flights, was: row.late / row.flights, thin: row.flights < THIN_FLIGHTS,
    }));
    if (!rows.length) return outsideTest();
    const curve = ({ model }) => {
      const [its, shade] = [rows.filter((row) => row.model === model), modelColour(model)];
      return [
        { mode: "lines", showlegend: false, legendgroup: model, hoverinfo: "skip", x: solid(its).map((row) => row.said), y: solid(its).map((row) => row.was), line: { color: shade, width: 2 } },
        {
          name: modelName(model), legendgroup: model, mode: "markers", x: its.map((row) => row.said), y: its.map((row) => row.was),
          marker: { size: 7, color: its.map((row) => (row.thin ? "white" : shade)), line: { color: shade, width: 1.5 } },
          hovertext: its.map((row) => hover(modelName(model), `Said ${percent(row.said)}, and ${percent(row.was)} were late`, counted(row.flights, "flight"))),
        },
      ];
    };
    const axis = (text) => ({ title: { text }, tickformat: ".0%", range: [-0.02, 1.02] });
    return {
      rows, thin: `A hollow dot or † is thin: fewer than ${THIN_FLIGHTS} flights.`,
      columns: [column("Model", (row) => modelName(row.model)), column("Predicted", "said", percent), column("Late", "was", percent), column("Flights", "flights", whole)],
      lead: "On the diagonal, a chance of 30% comes true 30% of the time.",
      chart: (node) => plot(node, lake.model.scores.flatMap(curve), {
        height: 380, xaxis: axis("Predicted chance"), yaxis: axis("Share that were late"),
        shapes: [{ type: "line", layer: "below", x0: 0, y0: 0, x1: 1, y1: 1, line: { color: colour("muted"), width: 1, dash: "dot" } }],
      }),
    };
  },
};

const SCORES_BY_MONTH = {
  id: "scores-by-month", title: "Scores by month", half: true, filters: ["period"],
  choices: () => Object.fromEntries(Object.entries(METRICS).map(([key, { name }]) => [key, name])),
  build(filter, metric) {
    if (!lake.model.months.length) return { missing: "These models have no scores by month. `flight-delays run` trains ones that do." };
    const months = monthsWithin(filter).filter(({ period }) => lake.model.months.some((row) => row.slice === period));
    if (!months.length) return outsideTest();
    const rows = months.flatMap(({ period, month, partial }) => lake.model.months.filter((row) => row.slice === period).map((row) => ({
      ...row, month, partial, label: monthName(month), tip: counted(row.rows, "flight"), thin: row.rows < THIN_FLIGHTS,
    })));
    const slots = timeline(months);
    const points = (model) => slots.map(({ month }) => rows.find((row) => row.month === month && row.model === model) ?? null);
    const { name, blind, lower } = METRICS[metric];
    const baseline = points(lake.model.baseline);
    const wins = (model) => points(model).filter((row, n) => row?.[metric] != null && (lower ? row[metric] < baseline[n][metric] : row[metric] > baseline[n][metric])).length;
    return {
      rows, columns: [column("Month", "slice"), ...SCORES.build().columns],
      lead: `${lower ? "Lower" : "Higher"} is better. Of ${months.length} months, the route's rate is beaten on ${name} by ` +
        `${trainedModels().map((model) => `${modelName(model).toLowerCase()} in ${wins(model)}`).join(", ")}.`,
      chart: (node) => plot(node, [
        ...lake.model.scores.map(({ model }) => monthLine(points(model), modelName(model), modelColour(model), (row) => row[metric], score)),
        ...(blind ? [monthLine(baseline, "One chance for all", colour("ink"), (row) => blind(row.late_rate), score, { dash: "dot", width: 1 })] : []),
      ], { ...timeAxis(node, slots), height: 360, yaxis: { title: { text: name } } }),
      notes: [rows.some((row) => row.partial) && "A hollow dot is a partial month."],
    };
  },
};
