// What weather costs: flights by the category that the airport reported, and the worst days.

const CATEGORIES = { VFR: "clear", MVFR: "marginal", IFR: "poor", LIFR: "very poor" };
const THIN_DAYS = 5;
const THIN_WEATHER = `† Thin: fewer than ${THIN_FLIGHTS} flights, or than ${THIN_DAYS} days.`;

function noWeather(filter) {
  if (monthsWithin(filter).some((m) => m.weather)) {
    return { missing: "No flight with a recent weather report matches these filters. Data health lists the airports without reports, under weather_coverage." };
  }
  return { missing: "These months have no weather. Repeat their `flight-delays run` with `--weather` and a folder of IEM's reports, or its address. Months that come from BTS itself get it by default." };
}

/** Arrivals, unless most of what the source has at these airports is departures. */
async function weatherSide(filter) {
  const side = most(await sumBy("weather", filter, ["side"]), (row) => row.arrivals + row.departures);
  return side && SIDES[side.side];
}

/** Each group's sums, its days, and the 90th percentile of all its flights together. */
async function byWeather(filter, side, by, withP90 = true) {
  const its = { ...filter, side: side.name };
  const key = (row) => by.map((name) => row[name]).join();
  const [sums, days, delays] = await Promise.all([
    sumBy("weather", its, by),
    sumBy(filter.carrier == null ? "weather_days" : "weather", its, by),
    withP90 ? sumBy("weather_delays", its, [...by, "delay"]) : [],
  ]);
  const [daysOf, delaysOf] = [days, delays].map((rows) => Map.groupBy(rows, key));
  const place = (row) => Object.keys(CATEGORIES).indexOf(row.category);
  return sums.sort((a, b) => place(a) - place(b)).map((row) => {
    const [{ days, scheduled_days }] = daysOf.get(key(row));
    const p90 = percentile(delaysOf.get(key(row)) ?? [], 90);
    return { ...row, days, scheduled_days, p90, thin: row[side.timed] < THIN_FLIGHTS || days < THIN_DAYS };
  });
}

const roughMinutes = orNone((value) => `${lake.exact_delays ? "" : "≈ "}${whole(value)} min`);
const weatherFigures = (side) => ({
  mean: rateColumn(`Mean ${side.name} delay`, `${side.prefix}mean_delay`, minutes),
  p90: column(`p90 ${side.name} delay${lake.exact_delays ? "" : ", in bands"}`, "p90", roughMinutes),
  late: rateColumn("Late", `${side.prefix}late`),
  cancelled: rateColumn("Cancelled", "cancelled"),
});
const weatherColumns = (side, days) => [
  column("Category", "category"), ...Object.values(weatherFigures(side)),
  column("Scheduled", "flights", whole), column(capitalised(side.flown), side.timed, whole), column(days, "days", whole),
];

/** The worst category that has enough flights, beside the best. */
function weatherCost(rows, side) {
  const [good, bad] = [solid(rows).find((row) => row.category === "VFR"), solid(rows).at(-1)];
  return good && bad !== good && { good, bad, extra: sideRate(side, "mean_delay", bad) - sideRate(side, "mean_delay", good) };
}

const BY_CATEGORY = {
  id: "categories", title: "By flight category",
  async build(filter) {
    const side = await weatherSide(filter);
    if (!side) return noWeather(filter);
    const rows = await byWeather(filter, side, ["category"]);
    const { mean, p90, late, cancelled } = weatherFigures(side);
    const [cost, day] = [weatherCost(rows, side), filter.airport == null ? "airport-day" : "day"];
    const say = (figure, row) => figure.write(figure.value(row));
    const other = (await sumBy("weather", filter, ["side"])).find((row) => row.side !== side.name);
    const lacking = monthsWithin(filter).filter((m) => m.flights && !m.weather);
    return {
      cube: "weather", rows, columns: weatherColumns(side, capitalised(`${day}s`)), thin: THIN_WEATHER,
      lead: cost && `In ${cost.bad.category}, flights ${side.verb} ${tenths(Math.abs(cost.extra))} minutes ${cost.extra < 0 ? "earlier" : "later"} than in VFR on average, ` +
        `and ${say(cancelled, cost.bad)} were cancelled, against ${say(cancelled, cost.good)}.`,
      body: cards(rows.map((row) => ({
        label: `${row.category} · ${CATEGORIES[row.category]}`, value: say(mean, row), thin: row.thin, accent: colour(row.category.toLowerCase()),
        details: [
          `mean ${side.name} delay`,
          ...[p90, late, cancelled].map((figure) => [element("span", {}, figure === p90 ? "90th percentile" : figure.label), element("b", {}, say(figure, row))]),
          `${whole(row[side.timed])} ${side.flown} on ${counted(row.days, day)}, of ${counted(row.flights, "flight")}`,
        ],
      }))),
      notes: [
        side === SIDES.departure && "The source has only departures from these airports, so this is departure delay, by the weather at the origin.",
        `The category grades cloud base and visibility. It is that of the airport's latest report, at most 90 minutes before the scheduled ${side.name}. Flights without one are left out.`,
        !lake.exact_delays && "≈ The p90 is the middle of the band that it falls in: 5 minutes wide within an hour, 15 within three hours, and then 60.",
        other && `Left out: ${counted(other.flights, other.side)}. Choose their airport or months to see them.`,
        lacking.length > 0 && `No weather: ${describeMonths(lacking)}.`,
      ],
    };
  },
};

const BY_AIRPORT = {
  id: "weather-by-airport", title: "By airport and flight category",
  choices: () => ({ mean: "Mean", p90: "p90", late: "Late", cancelled: "Cancelled" }),
  async build(filter, choice) {
    const side = await weatherSide(filter);
    if (!side) return noWeather(filter);
    const airports = [...Map.groupBy(await byWeather(filter, side, ["airport", "category"]), (row) => row.airport)]
      .sort(descending(([, its]) => total(its, "flights")));
    const rows = airports.flatMap(([, its]) => its);
    const figure = weatherFigures(side)[choice];
    const values = solid(rows).map(figure.value).sort((a, b) => a - b);
    const [low, high] = [values[0], values[Math.ceil(0.95 * (values.length - 1))]];
    const [flights, days] = choice === "cancelled" ? ["flights", "scheduled_days"] : [side.timed, "days"];
    const cell = (row) => !row ? element("td.number", {}, NONE) : element(row.thin ? "td.number.thin" : "td.number",
      { style: !row.thin && `--heat: ${Math.min((figure.value(row) - low) / (high - low || 1), 1)}` },
      element("b", {}, figure.write(figure.value(row)), row.thin ? " †" : null),
      element("small", {}, element("span", {}, counted(row[flights], "flight")), " ", element("span", {}, counted(row[days], "day"))),
    );
    return {
      cube: "weather", rows, thin: THIN_WEATHER,
      columns: [column("Airport", (row) => airportName(row.airport)), ...weatherColumns(side, "Days")],
      lead: `${figure.label}, at ${counted(airports.length, "airport")}${airports.length > 1 ? ", the busiest first" : ""}.`,
      body: element("div.scrolls", { tabindex: 0 }, element("table.data.heat", {},
        element("thead", {}, element("tr", {}, element("th", {}, "Airport"), Object.keys(CATEGORIES).map((name) => element("th.number", {}, name)))),
        element("tbody", {}, airports.map(([id, its]) => element("tr", {},
          element("td", {}, element("b", {}, airportCode(id)), element("small.place", {}, airport(id).name)),
          Object.keys(CATEGORIES).map((name) => cell(its.find((row) => row.category === name))),
        ))),
      )),
    };
  },
};

const CONDITIONS = {
  snow_hours: (hours) => `snow ${hours} h`,
  thunder_hours: (hours) => `thunder ${hours} h`,
  ifr_hours: (hours) => `IFR or worse ${hours} h`,
  precip_mm: (mm) => `precipitation ${mm} mm`,
  max_wind_mps: (speed) => `wind ${speed} m/s`,
};

const WORST_DAYS = {
  id: "worst-days", title: "Worst weather days", filters: ["period", "airport"],
  async build(filter) {
    if (!monthsWithin(filter).some((m) => m.weather)) return noWeather(filter);
    const disrupted = (row) => row.cancelled_flights + row.late_or_diverted;
    const rows = (await sumBy("worst_days", filter, ["day", "airport"]))
      .sort((a, b) => disrupted(b) - disrupted(a) || a.day - b.day || a.airport - b.airport).slice(0, lake.worst_days)
      .map((row) => ({ ...row, date: new Date(row.day * 864e5).toISOString().slice(0, 10), thin: row.flights < THIN_FLIGHTS }));
    if (!rows.length) return { missing: "No day with reports of bad weather had a flight cancelled, diverted or late, within these filters." };
    const conditions = (sums) => Object.keys(CONDITIONS).filter((name) => sums[name] >= lake.bad_weather[name]).map((name) => CONDITIONS[name](sums[name]));
    return {
      cube: "worst_days", rows,
      columns: [
        column("Local date", "date"), column("Airport", (row) => airportCode(row.airport)),
        column("Cancelled", "cancelled_flights", whole), column("Late or diverted", "late_or_diverted", whole), column("Flights", "flights", whole),
        column("Weather", (row) => capitalised(conditions(row).join(", "))),
      ],
      lead: `On ${rows[0].date}, ${whole(disrupted(rows[0]))} of the ${counted(rows[0].flights, "flight")} at ${airportCode(rows[0].airport)} were cancelled, diverted or late.`,
      notes: [`Ranked by such flights, in and out, among days with at least one of: ${conditions(lake.bad_weather).join("; ")}. The weather need not have been the cause.`],
    };
  },
};
