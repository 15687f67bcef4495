// Each panel takes the board's data for the chosen airports. It gives `{missing}`, or else a
// `chart(node)` or a `body`, and perhaps a `note`.

const AIRPORT_COLOURS = ["#1f6fb2", "#e07b24", "#27906b", "#9b3aa3", "#c03a30", "#586676"];
const QUARTER_MS = 15 * 60_000;

const utc = (time) => new Date(time).toISOString().slice(0, 16).replace("T", " ");
const clock = (time) => utc(time).slice(11);
const dayAndClock = (time) => `${Number(utc(time).slice(8, 10))} ${MONTH_NAMES[utc(time).slice(5, 7) - 1]} ${clock(time)}`;
const shadeOf = (airport) => AIRPORT_COLOURS[airport.place % AIRPORT_COLOURS.length];

/** Null, and not zero, if nothing was watched. */
function total(rows, measure) {
  const known = rows.filter((row) => row[measure] != null);
  return known.length ? known.reduce((sum, row) => sum + row[measure], 0) : null;
}

function age(seconds) {
  if (seconds == null) return NONE;
  if (seconds < 1000) return `${whole(seconds)} s ago`;
  return seconds < 7200 ? `${whole(seconds / 60)} min ago` : seconds < 172_800 ? `${whole(seconds / 3600)} h ago` : `${whole(seconds / 86_400)} days ago`;
}

function glance({ quarters, events, aircraft, silent_seconds: silent, problem, hours }) {
  const watched = total(quarters, "watched_minutes") / new Set(quarters.map((q) => q.airport)).size;
  const period = `in ${tenths(watched / 60)} watched hours of ${hours}`;
  return cards([
    { label: "Newest position", value: age(silent), details: [problem ? "the feed is silent" : "the feed is running"], accent: colour(problem ? "red" : "green") },
    { label: "Aircraft flying", value: whole(problem ? null : aircraft.filter((a) => !a.on_ground).length), details: ["in the whole watched area"] },
    { label: "Arrivals", value: whole(total(quarters, "arrivals")), details: [period] },
    { label: "Holding", value: minutes(total(quarters, "holding_minutes")), details: [`in all; ${whole(events.filter((e) => e.ongoing).length)} aircraft holding now`] },
    { label: "Go-arounds", value: whole(total(quarters, "go_arounds")), details: ["low approaches included"] },
  ]);
}

function byQuarter(measure, write, height) {
  return ({ quarters, airports, problem }) => {
    if (total(quarters, measure) == null) return { missing: "Nothing was watched in this period." };
    const starts = [...new Set(quarters.map((q) => q.start))];
    const edge = (start, quartersOn) => new Date(Date.parse(start) + quartersOn * QUARTER_MS).toISOString().slice(0, 19);
    const at = (start) => quarters.filter((q) => q.start === start);
    // The quarter under way needs a few polls before it counts as watched.
    const gaps = starts.slice(0, problem ? undefined : -1).filter((start) => at(start).some((q) => q[measure] == null));
    const highest = Math.max(...starts.map((start) => total(at(start), measure)), 1);
    return {
      note: "Shaded time was not watched. A pale bar was watched only in part.",
      chart: (node) => plot(node, airports.map((airport) => {
        const its = quarters.filter((q) => q.airport === airport.icao);
        return {
          type: "bar", name: plain(airport.icao), x: its.map((q) => edge(q.start, 0.5)), y: its.map((q) => q[measure]), width: 0.85 * QUARTER_MS,
          marker: { color: shadeOf(airport), opacity: its.map((q) => (q.watched_minutes < 15 ? 0.45 : 1)), line: { width: 0 } },
          hovertext: its.map((q) => hover(`${q.airport}, from ${clock(q.start)}`, write(q[measure]), q.watched_minutes < 15 && `Watched for ${q.watched_minutes} of 15 minutes`)),
        };
      }), {
        height, barmode: "stack", legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", traceorder: "normal" },
        xaxis: { type: "date", tickformat: "%H:%M", showgrid: false, range: [edge(starts[0], 0), edge(starts.at(-1), 1)] },
        yaxis: { range: [0, highest * 1.05], dtick: highest < 5 ? 1 : undefined },
        shapes: gaps.map((start) => ({
          type: "rect", layer: "below", x0: edge(start, 0), x1: edge(start, 1), yref: "paper", y0: 0, y1: 1, line: { width: 1, color: colour("land") }, fillcolor: colour("land"),
        })),
      }),
    };
  };
}

function radar(board) {
  return {
    note: `${board.problem ? "Aircraft are where they were last seen. " : ""}Arrivals are those of the last half hour. North is up.`,
    chart: (node) => plotRadar(node, board),
  };
}

function latestEvents({ events }) {
  if (!events.length) return { missing: "No events have been found in this period." };
  const what = (event) => EVENT_KINDS[event.type].name + (event.type === "hold" && event.minutes != null ? `, ${minutes(event.minutes)}${event.ongoing ? " so far" : ""}` : "");
  const columns = [column("Time", (event) => clock(event.time)), column("Event", what), column("Airport", "airport"), column("Aircraft", nameOf)];
  return { body: dataTable({ columns, rows: events }), note: "The period's holds and go-arounds, and the last half hour's arrivals." };
}

function againstWind({ wind, airports }) {
  if (!wind.length) return { missing: "No hour has both a full watch and a known wind yet. Dagster adds them hourly, and only US airports have weather." };
  const knots = (mps) => `${whole(mps * KNOTS_PER_MPS)} kt`;
  return {
    note: "A dot is a fully watched hour of the last seven days. Arrivals vary with the time of day too.",
    chart: (node) => plot(node, airports.map((airport) => {
      const its = wind.filter((hour) => hour.airport === airport.icao);
      return {
        mode: "markers", name: plain(airport.icao), x: its.map((hour) => hour.wind_mps * KNOTS_PER_MPS), y: its.map((hour) => hour.arrivals),
        marker: { color: shadeOf(airport), size: 7, opacity: 0.7 }, cliponaxis: false,
        hovertext: its.map((hour) => hover(`${hour.airport}, ${dayAndClock(hour.hour_utc)}`, counted(hour.arrivals, "arrival"),
          `Wind ${knots(hour.wind_mps)}`, hour.gust_mps != null && `Gusts ${knots(hour.gust_mps)}`)),
      };
    }), {
      xaxis: { title: { text: "Wind as the hour began, in knots" }, rangemode: "tozero" },
      yaxis: { title: { text: "Arrivals in the hour" }, rangemode: "tozero" },
    }),
  };
}

function weatherAlerts({ alerts }) {
  if (!alerts.length) return { missing: "The National Weather Service has lately listed no alert here, or is not being polled. It covers only the US." };
  return {
    body: alerts.map((alert) => element("div.alert", { "data-severity": alert.severity },
      element("h3", {}, alert.event),
      element("p", {}, alert.headline),
      element("p.note", {}, `${alert.severity} · ${alert.airports.join(", ")} · ${dayAndClock(alert.starts_at)} to ${dayAndClock(alert.ends_at)}`),
    )),
  };
}

function dailyScores({ scores }) {
  if (!scores.length) return { missing: "No day is scored yet. Dagster does that hourly, while `flight-delays ui` runs." };
  const reasons = (row) => [...new Set([row.precision_withheld, row.recall_withheld])].filter(Boolean).join(". ");
  const columns = [
    column("UTC day", "day_utc"), column("Airport", "airport"), column("Precision", "precision", percent), column("Recall", "recall", percent),
    column("Detected", "detected", whole), column("OpenSky", (row) => (row.reference_status === "not pulled" ? null : row.reference), whole),
    column("Hours observed", "observed_hours", whole), column("Why a score is withheld", reasons),
  ];
  return {
    body: dataTable({ columns, rows: scores }),
    note: "Precision is the share of detected arrivals that OpenSky lists, and recall the share of its list that was detected. " +
      "It draws on the same receivers, and lists neither holds nor go-arounds.",
  };
}

const PANELS = [
  { id: "map", title: "Aircraft and events", half: true, build: radar },
  { id: "events", title: "Latest events", half: true, build: latestEvents },
  { id: "arrivals", title: "Arrivals, by 15 minutes", build: byQuarter("arrivals", (n) => counted(n, "arrival"), 280) },
  { id: "holding", title: "Minutes of holding, by 15 minutes", half: true, build: byQuarter("holding_minutes", minutes, 220) },
  { id: "go-arounds", title: "Go-arounds, by 15 minutes", half: true, build: byQuarter("go_arounds", (n) => counted(n, "go-around"), 220) },
  { id: "wind", title: "Arrival rate against wind", half: true, build: againstWind },
  { id: "alerts", title: "Weather alerts", half: true, build: weatherAlerts },
  { id: "scores", title: "How often the detector is right", build: dailyScores },
];
