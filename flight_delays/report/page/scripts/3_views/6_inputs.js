// The models: what each horizon, group of inputs and input is worth.

const HOW_TO_ABLATE = "Run `flight-delays evaluate --ablations`, which takes minutes, and then `flight-delays report`.";
const VARIANTS = { reference: "Simple reference inputs", two_hour_hindsight: "With hindsight of tails" };
const noImportance = { missing: "This model's card is missing, or has no importance. `flight-delays run --force` trains it again." };

const HORIZONS = {
  id: "horizons", title: "What each horizon adds", half: true, filters: [],
  build() {
    const rows = [lake.model.baseline, ...trainedModels()].map(scoresOf).filter((row) => row.auc != null)
      .map((row, n, all) => ({ ...row, gain: n ? row.auc - all[n - 1].auc : null }));
    if (rows.length < 2) return { missing: "The test period needs both late and punctual flights to give an AUC. Load more months." };
    const best = most(rows, (row) => row.gain);
    const interval = ({ model }) => lake.model.ablations?.filter((row) => row.model === model).map((row) => [row.auc_low, row.auc_high])[0];
    return {
      rows, columns: [column("Model", (row) => modelName(row.model)), column("AUC", "auc", score), column("On the one above", "gain", change)],
      lead: `The largest step is to ${modelName(best.model).toLowerCase()}: ${change(best.gain)} of AUC.`,
      chart: (node) => plotBars(node, rows.map((row) => ({
        label: modelName(row.model), value: row.auc, colour: modelColour(row.model), interval: interval(row),
        text: row.gain == null ? score(row.auc) : `${score(row.auc)} (${change(row.gain)})`,
      })), { start: 0.5, title: { text: "AUC, where a guess scores 0.5" } }),
      notes: [lake.model.ablations && "Whiskers are 95% intervals, from resampling days."],
    };
  },
};

const GROUPS = {
  id: "groups", title: "What each group of inputs adds", half: true, filters: [],
  build() {
    const { ablations } = lake.model;
    if (!ablations) return { missing: `This takes a further model for each group, trained without it. ${HOW_TO_ABLATE} Until then, importance by topic is below.` };
    const rows = ablations.filter((row) => row.against).map((row) => ({
      ...row, name: VARIANTS[row.model] ?? capitalised(spaced(row.model.replace(`${row.against}_`, ""))),
      change: row.auc - ablations.find((other) => other.model === row.against).auc,
    }));
    const worst = most(rows.filter((row) => !(row.model in VARIANTS)), (row) => -row.change);
    return {
      rows,
      columns: [
        column("Variant", "name"), column("Of", (row) => modelName(row.against)), column("AUC", "auc", score),
        column("Change", "change", change), column("From", "change_low", change), column("To", "change_high", change),
      ],
      lead: worst && `${worst.name}, the AUC of ${modelName(worst.against).toLowerCase()} changes most: ${change(worst.change)}.`,
      chart: (node) => plotBars(node, rows.map((row) => ({
        label: `${row.name} (${row.against === "two_hour" ? "2 h" : "24 h"})`, value: row.change, text: change(row.change),
        colour: modelColour(row.against), interval: [row.change_low, row.change_high],
      })), { title: { text: "Change in AUC" } }),
      notes: ["Each is trained again with other inputs. Hindsight uses the aircraft that finally flew, which no real forecast knows."],
    };
  },
};

/** Bars of the largest shares. The table has them all. */
function importance(rows, model, kind) {
  if (!rows.length) return noImportance;
  rows.sort(descending((row) => row.share));
  return {
    rows, columns: [column(kind, "name"), column("Share of gain", "share", percent), column("About", "description")],
    lead: `Of what the trees gained, ${percent(rows[0].share)} came from “${rows[0].name}”.`,
    chart: (node) => plotBars(node, rows.slice(0, TOP_FEATURES).map((row) => ({
      label: row.name, value: row.share, text: percent(row.share), tip: row.description, colour: modelColour(model),
    })), { tickformat: ".0%" }),
    notes: [rows.length > TOP_FEATURES && `The first ${TOP_FEATURES} of ${rows.length}. The table has them all.`],
  };
}

const TOPIC_NAMES = {
  record: "The flight's own record", turn: "Time on the ground", inbound: "The inbound flight", time: "Time of day", dest: "Destination",
  lately: "The last days' delays", origin_now: "The origin, just now", dest_now: "The destination, just now",
  network_now: "The network, just now", dest_weather: "Destination weather",
};

const TOPICS = {
  id: "topics", title: "Importance by topic", half: true, filters: [], choices: modelChoices,
  build: (_, model) => importance([...Map.groupBy(lake.model.importance[model], (row) => row.topic)].map(([topic, its]) => ({
    name: TOPIC_NAMES[topic] ?? capitalised(spaced(topic)), share: total(its, "share"), description: counted(its.length, "input"),
  })), model, "Topic"),
};

const FEATURES = {
  id: "features", title: "Feature importance", half: true, filters: [], choices: modelChoices,
  build: (_, model) => importance(lake.model.importance[model].map((row) => ({ ...row, name: row.feature })), model, "Feature"),
};
