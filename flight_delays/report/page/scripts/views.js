// The four views: their panels, and the answer that each puts on its tab: a headline, its detail,
// and the cube that it read.

const VIEWS = {
  performance: {
    title: "Performance", filters: FILTER_NAMES, airportLabel: "Leaving from",
    panels: () => [CARDS, ON_TIME_BY_MONTH, CANCELLED_BY_MONTH, CARRIERS, MAP, ROUTES, HOURS, CAUSES],
    async answer(filter) {
      const { sums, side } = await selection(filter);
      return sums ? [`${percent(sideRate(side, "on_time", sums))} on time`, `of ${side.flown} flights; ${percent(rate("cancelled", sums))} cancelled`, outcomesCube(filter)]
        : ["No flights", "within these filters"];
    },
  },
  weather: {
    title: "What weather costs", filters: FILTER_NAMES,
    panels: () => [BY_CATEGORY, ...(layouts.weather ? [BY_AIRPORT, WORST_DAYS] : []), WEATHER_AND_AIRSPACE],
    async answer(filter) {
      const side = await weatherSide(filter);
      if (!side) return ["No weather", layouts.weather ? "within these filters" : "is loaded yet"];
      const cost = weatherCost(await byWeather(filter, side, ["category"], false), side);
      return cost ? [`${cost.extra > 0 ? "+" : ""}${minutes(cost.extra)}`, `of ${side.name} delay in ${cost.bad.category}, against VFR`, "weather"]
        : ["Too few flights", "in bad weather to tell"];
    },
  },
  model: {
    title: "The model", filters: ["period", "carrier"],
    panels: () => (lake.model.scores.length ? [SCORES, FORM, RELIABILITY, SCORES_BY_MONTH, HORIZONS, GROUPS, TOPICS, FEATURES] : [NO_MODEL]),
    answer() {
      const best = most(trainedModels().map(scoresOf), (row) => row.auc);
      return best ? [`AUC ${score(best.auc)}`, `${modelName(best.model).toLowerCase()}; baseline ${score(scoresOf(lake.model.baseline).auc)}`]
        : ["No model", "is trained yet"];
    },
  },
  health: {
    title: "Data health", filters: ["period"],
    panels: () => [FRESHNESS, CHECK_GRID],
    answer(filter) {
      const months = monthsWithin(filter);
      const failed = months.filter(hasFailed).length;
      return [
        failed ? `${counted(failed, "month")} failed` : "Nothing failed",
        `${counted(statusTotal(months, "warned"), "warning")}; the data is ${lake.freshness.overdue ? "stale" : "fresh"}`,
      ];
    },
  },
};
