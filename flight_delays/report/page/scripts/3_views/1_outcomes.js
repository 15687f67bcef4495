// Performance: the cards, the months and the carriers.

/** The smallest cube that can be filtered so. */
const outcomesCube = (filter) => (filter.airport == null ? "months" : "routes");

/** The selection's sums, and whether it is judged by arrivals or, having none, by departures. */
async function selection(filter) {
  const [sums] = await sumBy(outcomesCube(filter), filter);
  return { sums, side: sums && !sums.arrivals && sums.departures ? SIDES.departure : SIDES.arrival };
}

function noFlights(filter) {
  if (monthsWithin(filter).some((m) => m.flights)) return { missing: "No flight matches these filters. Widen them, or press Reset." };
  return { missing: "These months have no flights in the marts. Load them with `flight-delays run`; Data health shows what failed." };
}

/** A panel's `build` that is given the selection, and is not called for an empty one. */
const ofFlights = (build) => async (filter, choice) => {
  const { sums, side } = await selection(filter);
  return sums ? build({ filter, choice, sums, side }) : noFlights(filter);
};

const markThin = (rows, side) => rows.map((row) => ({ ...row, thin: row[side.timed] < THIN_FLIGHTS }));
const solid = (rows) => rows.filter((row) => !row.thin);
const rateColumn = (label, name, write = percent) => column(label, (row) => rate(name, row), write);
const outcomeColumns = (side) => [
  column("Flights", "flights", whole),
  rateColumn(`On time, of ${side.flown}`, `${side.prefix}on_time`),
  rateColumn("On time, of scheduled", `${side.prefix}on_time_scheduled`),
  rateColumn("Cancelled", "cancelled"),
  rateColumn("Diverted", "diverted"),
  rateColumn(`Mean ${side.name} delay`, `${side.prefix}mean_delay`, minutes),
];

function coverageNotes(filter) {
  const months = monthsWithin(filter).filter((m) => m.flights);
  const partial = months.filter((m) => m.partial);
  const absent = filter.to - filter.from + 1 - months.length;
  return [
    partial.length > 0 && `${partial.length === months.length ? "Every month here is" : `${describeMonths(partial)}:`} ` +
      "partial, with fewer days, flights, airports or carriers than a national month.",
    absent > 0 && `${counted(absent, "month")} of this period ${absent === 1 ? "is" : "are"} not loaded, and not counted.`,
  ];
}

const CARDS = {
  id: "cards", title: "At a glance", bare: true,
  build: ofFlights(({ filter, sums, side }) => {
    const thin = sums[side.timed] < THIN_FLIGHTS;
    const months = monthsWithin(filter).filter((m) => m.flights).length;
    const untimed = sums.flights - sums[lake.rates[`${side.prefix}on_time_scheduled`].per];
    const status = (label, name, count) => ({
      label, value: percent(rate(name, sums)), thin,
      details: [rate(name, sums) == null ? "the source does not say" : counted(count, "flight")],
    });
    return {
      cube: outcomesCube(filter), columns: outcomeColumns(side), rows: [{ ...sums, thin }],
      body: cards([
        { label: "Flights", value: whole(sums.flights), details: [`scheduled in ${counted(months, "month")}`] },
        { label: `On time, of ${side.flown}`, value: percent(sideRate(side, "on_time", sums)), thin, details: ["under 15 minutes late"] },
        { label: "On time, of scheduled", value: percent(sideRate(side, "on_time_scheduled", sums)), thin, details: ["as BTS counts it"] },
        status("Cancelled", "cancelled", sums.cancelled_flights),
        status("Diverted", "diverted", sums.diverted_flights),
        { label: `Mean ${side.name} delay`, value: minutes(sideRate(side, "mean_delay", sums)), thin, details: ["early flights subtract"] },
      ]),
      notes: [
        side === SIDES.departure && "The source has no arrival delays, so this view shows departure delay.",
        untimed > 0 && `${counted(untimed, "flight")} of months with no ${side.name} delays count towards no on-time rate.`,
        ...coverageNotes(filter),
      ],
    };
  }),
};

async function byMonth(filter, side) {
  const cube = outcomesCube(filter);
  const folded = foldedYears(cube, filter);
  const slots = timeline(monthsWithin(filter));
  const found = new Map(markThin(await sumBy(cube, filter, ["month"]), side).map((row) => [row.month, row]));
  const points = slots.map(({ month, held }) => {
    const byYear = folded.includes(yearOf(month));
    const row = held?.flights && found.get(byYear ? yearOf(month) * 12 : month);
    const [label, period] = byYear ? [`All of ${yearOf(month)}`, String(yearOf(month))] : [monthName(month), held?.period];
    return row ? { ...row, label, period, partial: held.partial, tip: counted(row.flights, "flight") } : null;
  });
  const rows = [...new Map(points.filter(Boolean).map((row) => [row.period, row])).values()];
  const notes = [
    rows.some((row) => row.partial || row.thin) && "A hollow dot is a partial or thin month.",
    slots.some((slot) => !slot.held?.flights) && "Shaded months are not loaded.",
    folded.length > 0 && `For one airport, this file has only whole years up to ${folded.at(-1)}.`,
  ];
  const columns = [column("Month", "period"), ...outcomeColumns(side), column("Partial", (row) => (row.partial ? "yes" : "no"))];
  return { slots, points, table: { cube, rows, columns, notes } };
}

const SHARE_AXIS = { tickformat: ".1~%", nticks: 6 };

const ON_TIME_BY_MONTH = {
  id: "on-time-by-month", title: "On time, by month", half: true,
  build: ofFlights(async ({ filter, side }) => {
    const { slots, points, table } = await byMonth(filter, side);
    const [ofFlown, ofAll] = ["on_time", "on_time_scheduled"].map((name) => (row) => sideRate(side, name, row));
    const worst = most(solid(table.rows), (row) => -ofAll(row));
    return {
      ...table,
      lead: worst && `${worst.label}${table.rows.length > 1 ? " was the worst" : ""}: ${percent(ofAll(worst))} of scheduled flights ` +
        `${side.verb} on time, and ${percent(ofFlown(worst))} of ${side.flown} ones.`,
      chart: (node) => plot(node, [
        monthLine(points, `Of ${side.flown} flights`, colour("blue"), ofFlown, percent),
        monthLine(points, "Of all scheduled (BTS)", colour("orange"), ofAll, percent),
      ], { ...timeAxis(node, slots), yaxis: SHARE_AXIS }),
    };
  }),
};

const CANCELLED_BY_MONTH = {
  id: "cancelled-by-month", title: "Cancelled, by month", half: true,
  build: ofFlights(async ({ filter, side, sums }) => {
    if (rate("cancelled", sums) == null) return { missing: "The source does not say which flights were cancelled. Load files that have BTS's Cancelled column." };
    const { slots, points, table } = await byMonth(filter, side);
    const cancelled = (row) => rate("cancelled", row);
    const worst = most(solid(table.rows).length ? solid(table.rows) : table.rows, cancelled);
    return {
      ...table,
      lead: !sums.cancelled_flights ? "No flight was cancelled." : `${worst.label}${table.rows.length > 1 ? " had the highest share" : ""}: ` +
        `${percent(cancelled(worst))} of flights were cancelled, or ${whole(worst.cancelled_flights)} of ${whole(worst.flights)}.`,
      chart: (node) => plot(node, [monthLine(points, "Cancelled", colour("red"), cancelled, percent)],
        { ...timeAxis(node, slots), yaxis: { ...SHARE_AXIS, rangemode: "tozero" } }),
    };
  }),
};

const CARRIERS = {
  id: "carriers", title: "Carriers compared", half: true,
  build: ofFlights(async ({ filter, side }) => {
    const [ofFlown, ofAll] = ["on_time", "on_time_scheduled"].map((name) => (row) => sideRate(side, name, row));
    const cube = outcomesCube(filter);
    const rows = markThin(await sumBy(cube, { ...filter, carrier: null }, ["carrier"]), side).sort(descending(ofAll));
    const [best, worst] = [solid(rows)[0], solid(rows).at(-1)];
    const chosen = rows.find((row) => row.carrier === filter.carrier);
    const said = (row) => `${carrierName(row.carrier)}, at ${percent(ofAll(row))}`;
    const dots = (name, shade, value) => ({
      name, mode: "markers", y: rows.map((_, n) => n), x: rows.map(value),
      marker: { size: 10, color: rows.map((row) => (row.thin ? "white" : shade)), line: { color: shade, width: 1.5 } },
      hovertext: rows.map((row) => hover(carrierName(row.carrier), ...outcomeColumns(side).map((c) => `${c.label}: ${c.write(c.value(row))}`))),
    });
    const place = rows.indexOf(chosen);
    return {
      cube, rows, columns: [column("Carrier", (row) => carrierName(row.carrier)), ...outcomeColumns(side)],
      lead: chosen ? `${said(chosen)} of scheduled flights on time, is number ${place + 1} of ${rows.length}.`
        : best !== worst && `Most punctual: ${said(best)} of scheduled flights. Least: ${said(worst)}.`,
      chart: (node) => plot(node, [
        {
          mode: "lines", showlegend: false, hoverinfo: "skip", line: { color: "#b9c3cf", width: 3 },
          x: rows.flatMap((row) => [ofAll(row), ofFlown(row), null]), y: rows.flatMap((_, n) => [n, n, null]),
        },
        dots(`Of ${side.flown} flights`, colour("blue"), ofFlown),
        dots("Of all scheduled (BTS)", colour("orange"), ofAll),
      ], {
        height: Math.max(70 + 22 * rows.length, rows.length > 5 ? 400 : 200), xaxis: SHARE_AXIS,
        legend: { orientation: "h", x: 1, xanchor: "right", y: 1, yanchor: "bottom" },
        yaxis: { ...rowAxis(node, rows.map((row) => `${row.thin ? "† " : ""}${carrierCode(row.carrier)} · ${carrier(row.carrier).name ?? ""}`)), showgrid: true },
        shapes: chosen ? [{ type: "rect", layer: "below", xref: "paper", x0: 0, x1: 1, y0: place - 0.5, y1: place + 0.5, fillcolor: colour("chosen"), line: { width: 0 } }] : [],
      }),
    };
  }),
};
