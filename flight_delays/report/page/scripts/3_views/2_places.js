// Performance: airports, routes, and the hours of the week.

const WORST_ROUTES = 12;
// Fewer, and the worst routes would be those that flew least.
const ROUTE_FLIGHTS_A_MONTH = 15;
const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");

/** Two panels ask for the same sums, from the largest cube. */
const lastRoutes = { key: null, rows: null };
function routeSums(filter) {
  const key = JSON.stringify([filter.from, filter.to, filter.carrier, filter.airport]);
  if (key !== lastRoutes.key) Object.assign(lastRoutes, { key, rows: sumBy("routes", filter, ["airport", "dest"]) });
  return lastRoutes.rows;
}

function byEnd(routes, end) {
  return [...Map.groupBy(routes, (route) => route[end])].map(([id, its]) => ({
    ...Object.fromEntries(Object.keys(its[0]).map((name) => [name, total(its, name)])), id,
  }));
}

const MAP = {
  id: "airports", title: "Airports", half: true,
  choices: () => ({ airport: "Origins", dest: "Destinations" }),
  choiceFollowsData: true,
  build: ofFlights(async ({ filter, side, choice }) => {
    const routes = await routeSums(filter);
    const ends = (end) => new Set(routes.map((route) => route[end])).size;
    const end = choice ?? (ends("dest") > 4 * ends("airport") || filter.airport != null ? "dest" : "airport");
    const late = (row) => sideRate(side, "late", row);
    const rows = markThin(byEnd(routes, end), side).sort(descending((row) => row.flights));
    const placed = rows.filter(({ id }) => airport(id).latitude != null);
    const busiest = solid(rows).slice(0, 30);
    const [worst, way] = [most(busiest, late), end === "dest" ? "to" : "from"];
    const dots = placed.map((row) => ({
      id: row.id, weight: row.flights, share: late(row), thin: row.thin,
      tip: hover(airportName(row.id), `${counted(row.flights, "flight")} ${way} it`, `Late: ${percent(late(row))}`, `Cancelled: ${percent(rate("cancelled", row))}`),
    }));
    return {
      cube: "routes", rows, choice: end, columns: [column("Airport", (row) => airportName(row.id)), ...outcomeColumns(side)],
      lead: busiest.length > 1 && `Of the ${busiest.length} busiest, flights ${way} ${airportCode(worst.id)} ${side.verb} late most often: ${percent(late(worst))}.`,
      chart: (node) => plotMap(node, dots, `Share that ${side.verb} late`, (id) => keyValues("routes", "airport").includes(id) && go({ airport: id })),
      thin: `A hollow dot or † is thin: fewer than ${THIN_FLIGHTS} flights.`,
      notes: [
        "A dot's area is its flights. Click an origin to filter by it.",
        placed.length < rows.length && `Only in the table, for want of a position: ${counted(rows.length - placed.length, "airport")}.`,
      ],
    };
  }),
};

const ROUTES = {
  id: "routes", title: "Worst routes", half: true,
  build: ofFlights(async ({ filter, side }) => {
    const least = Math.max(THIN_FLIGHTS, ROUTE_FLIGHTS_A_MONTH * monthsWithin(filter).filter((m) => m.flights).length);
    const late = (row) => sideRate(side, "late", row);
    const ranked = (await routeSums(filter)).filter((row) => row[side.timed])
      .sort((a, b) => (b[side.timed] >= least) - (a[side.timed] >= least) || late(b) - late(a) || b.flights - a.flights);
    const rows = ranked.slice(0, WORST_ROUTES).map((row) => ({ ...row, thin: row[side.timed] < least }));
    if (!rows.length) return { missing: "None of these flights has a known delay." };
    const route = (row) => `${airportCode(row.airport)} → ${airportCode(row.dest)}`;
    return {
      cube: "routes", rows,
      columns: [
        column("Route", route), rateColumn("Late", `${side.prefix}late`), rateColumn("Mean delay", `${side.prefix}mean_delay`, minutes),
        rateColumn("Cancelled", "cancelled"), column("Flights", "flights", whole),
      ],
      lead: !rows[0].thin && `On ${route(rows[0])}, ${percent(late(rows[0]))} of ${side.flown} flights ${side.verb} late.`,
      notes: [`Among routes with ${whole(least)} or more ${side.flown} flights.`],
      thin: "† Thin: it has fewer.",
    };
  }),
};

const HOURS = {
  id: "hours", title: "Late departures, by hour and weekday", half: true,
  build: ofFlights(async ({ filter }) => {
    const cube = filter.airport == null ? "hours" : "airport_hours";
    const found = (await sumBy(cube, filter, ["weekday", "hour"])).filter((row) => row.departures);
    if (!found.length) return { missing: "These flights have no scheduled times or no departure delays. Load files that have BTS's CRSDepTime and DepDelay columns." };
    const rows = markThin(found, SIDES.departure).sort((a, b) => a.weekday - b.weekday || a.hour - b.hour);
    const late = (row) => rate("dep_late", row);
    const when = (row) => `${WEEKDAYS[row.weekday - 1]} ${String(row.hour).padStart(2, "0")}:00`;
    // The night's few flights would otherwise set the colours and the headline.
    const busy = solid(rows).filter((row) => row.departures >= total(rows, "departures") / 168 / 4).sort(descending(late));
    const grid = (value) => Array.from({ length: 24 }, (_, hour) => WEEKDAYS.map((_, day) => {
      const row = rows.find((r) => r.weekday === day + 1 && r.hour === hour);
      return row ? value(row) : null;
    }));
    const cells = {
      type: "heatmap", x: WEEKDAYS.map((day) => day.slice(0, 3)), xgap: 2, ygap: 2, hoverongaps: false,
      hovertext: grid((row) => hover(when(row), `${percent(late(row))} of ${counted(row.departures, "departure")}`)),
    };
    return {
      cube, rows, columns: [column("Scheduled", when), column("Departures", "departures", whole), rateColumn("Left late", "dep_late")],
      lead: busy.length > 1 && `Of the busy hours, ${when(busy[0])} is the worst, with ${percent(late(busy[0]))} leaving late, ` +
        `and ${when(busy.at(-1))} the best, with ${percent(late(busy.at(-1)))}.`,
      chart: (node) => plot(node, [
        { ...cells, z: grid((row) => (row.thin ? 0 : null)), colorscale: [[0, colour("land")], [1, colour("land")]], showscale: false, text: grid((row) => (row.thin ? "†" : "")).map((line) => line.map((t) => t ?? "")), texttemplate: "%{text}", textfont: { size: 9, color: colour("muted") } },
        { ...cells, z: grid((row) => (row.thin ? null : late(row))), zmin: late(busy.at(-1)), zmax: late(busy[0]), colorscale: lateScale(), showscale: busy.length > 0, colorbar: scaleBar("Share that left late") },
      ], {
        height: 440, margin: { l: 4, r: 4, t: 24, b: 60 }, xaxis: { side: "top", showgrid: false },
        yaxis: { range: [23.5, -0.5], dtick: 3, ticksuffix: ":00", showgrid: false },
      }),
      notes: ["By the local time of the scheduled departure."],
    };
  }),
};
