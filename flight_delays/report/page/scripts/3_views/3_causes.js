// What delay is put down to: by cause for Performance, and by year for Weather.

const CAUSE_COLOURS = { weather: "orange", nas: "blue" };
const causeSums = (sums, cause) => ({ delay_minutes: sums[`${cause}_delay_minutes`], occurrences: sums[`${cause}_occurrences`] });

function noCauses(filter) {
  const first = monthOf(lake.first_causes);
  if (monthsWithin(filter).some((m) => m.causes)) return { missing: "No flight in the months that have causes matches these filters." };
  return {
    missing: `All of this delay has no cause. ${filter.to < first
      ? `BTS began to record causes in ${monthName(first)}: load a later month with \`flight-delays run --from ${lake.first_causes}\`.`
      : "The source has none: load BTS's own archives with `flight-delays run`, or files that have its five columns of causes."}`,
  };
}

function withoutCauses(filter) {
  const months = monthsWithin(filter).filter((m) => m.flights && !m.causes);
  return months.length > 0 && `Left out, as none of their delay has a cause: ${describeMonths(months)}.`;
}

const CAUSES = {
  id: "causes", title: "Delay minutes, by cause",
  build: ofFlights(async ({ filter }) => {
    const [sums] = await sumBy("causes", filter);
    if (!sums) return noCauses(filter);
    const causes = lake.causes.map((cause) => ({ ...cause, ...causeSums(sums, cause.cause) }))
      .map((row) => ({ ...row, thin: row.occurrences > 0 && row.occurrences < THIN_FLIGHTS }))
      .sort(descending((row) => row.delay_minutes));
    const unexplained = {
      name: "No cause given", description: "Mostly flights under 15 minutes late, for which BTS asks no cause.",
      delay_minutes: Math.max(sums.arr_behind_minutes - total(causes, "delay_minutes"), 0),
    };
    const rows = [...causes, unexplained];
    if (!total(rows, "delay_minutes")) return { missing: "None of these flights arrived behind its schedule." };
    const share = (row) => row.delay_minutes / total(rows, "delay_minutes");
    const each = (row) => rate("minutes_per_occurrence", row);
    const longest = most(solid(causes), each);
    const columns = [
      column("Cause", "name"), column("Minutes", "delay_minutes", whole), column("Share", share, percent),
      column("Occurrences", "occurrences", whole), column("Minutes each", each, tenths),
    ];
    const bars = element("div");
    return {
      cube: "causes", rows, columns,
      lead: [
        causes[0].delay_minutes && `${causes[0].name} accounts for the most, ${percent(share(causes[0]))}.`,
        longest?.occurrences && `${longest.name} lasts longest, at ${tenths(each(longest))} minutes each time.`,
        `${percent(share(unexplained))} of delay has no cause.`,
      ].filter(Boolean).join(" "),
      chart: (node) => {
        fill(node, element("div.pair", {}, bars, dataTable({ rows, columns })));
        return plotBars(bars, rows.map((row) => ({
          label: row.name, value: row.delay_minutes, text: percent(share(row)), tip: row.description,
          colour: row === unexplained ? colour("grey") : null,
        })), { title: { text: "Minutes of arrival delay" } });
      },
      notes: [withoutCauses(filter)],
    };
  }),
};

const WEATHER_AND_AIRSPACE = {
  id: "weather-and-airspace", title: "Weather against airspace delay, by year",
  async build(filter) {
    const years = Map.groupBy(await sumBy("causes", filter, ["month"]), (row) => yearOf(row.month));
    if (!years.size) return noCauses(filter);
    const months = [...monthsWithin(filter), ...extraMonths("causes", filter)].filter((m) => m.causes);
    const rows = [...years].sort(([a], [b]) => a - b).map(([year, its]) => ({
      year, months: months.filter((m) => yearOf(m.month) === year).length,
      weather: total(its, "weather_delay_minutes") / 60, nas: total(its, "nas_delay_minutes") / 60,
    }));
    const name = (cause) => lake.causes.find((c) => c.cause === cause).name;
    const label = (row) => (row.months < 12 ? `${row.year}<br>${row.months} of 12` : String(row.year));
    return {
      cube: "causes", rows,
      columns: [
        column("Year", (row) => String(row.year)), column("Months", "months", whole),
        ...Object.keys(CAUSE_COLOURS).map((cause) => column(`${name(cause)}, hours`, cause, whole)),
      ],
      lead: `Airlines put ${whole(total(rows, "weather"))} hours down to extreme weather, and ${whole(total(rows, "nas"))} to the ` +
        "airspace system, which is where BTS counts weather that only slows traffic.",
      chart: (node) => {
        const step = Math.ceil((rows.at(-1).year - rows[0].year + 1) / (node.clientWidth / 60));
        const ticks = rows.filter((row) => (rows.at(-1).year - row.year) % step === 0);
        return plot(node, Object.entries(CAUSE_COLOURS).map(([cause, shade]) => ({
          type: "bar", name: name(cause), x: rows.map((row) => row.year), y: rows.map((row) => row[cause]),
          marker: { color: colour(shade), pattern: { shape: rows.map((row) => (row.months < 12 ? "/" : "")), fillmode: "overlay", fgcolor: "white" } },
          hovertext: rows.map((row) => hover(`${row.year}, ${counted(row.months, "month")}`, `${name(cause)}: ${whole(row[cause])} hours`)),
        })), {
          bargap: 0.35, yaxis: { title: { text: "Hours of arrival delay" } },
          xaxis: { tickvals: ticks.map((row) => row.year), ticktext: ticks.map(label), tickangle: 0, showgrid: false, range: [rows[0].year - 1, rows.at(-1).year + 1] },
        });
      },
      notes: [
        rows.some((row) => row.months < 12) && "A hatched year has fewer than 12 months here.",
        filter.airport != null && `For flights that left ${airportCode(filter.airport)}.`,
        withoutCauses(filter),
      ],
    };
  },
};
