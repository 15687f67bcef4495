// Rates, as the contract defines them, and percentiles, from histograms.

/** With fewer flights than this behind it, a figure is marked as thin. */
const THIN_FLIGHTS = 30;

/** Null, not zero, where there is nothing to divide by. */
function rate(name, sums) {
  const { of, less, per } = lake.rates[name];
  return sums?.[per] ? (sums[of] - (less ? sums[less] : 0)) / sums[per] : null;
}

/** The least delay that the share of flights did not exceed. `counts` has delay and flights. */
function percentile(counts, percent) {
  let left = total(counts, "flights") * percent;
  return counts.toSorted((a, b) => a.delay - b.delay).find((c) => (left -= c.flights * 100) <= 0)?.delay ?? null;
}

const SIDES = {
  arrival: { name: "arrival", prefix: "", timed: "arrivals", verb: "arrived", flown: "completed" },
  departure: { name: "departure", prefix: "dep_", timed: "departures", verb: "left", flown: "departed" },
};
const sideRate = (side, name, sums) => rate(side.prefix + name, sums);
