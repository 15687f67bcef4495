// Plotly, in the page's style.

/** It is carried packed, and the document's policy allows it by its hash. */
const loadPlotly = once(async () => document.head.append(element("script", {}, await unpackText("plotly"))));

/** Plotly obeys tags and entities in its labels. */
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const hover = (title, ...lines) => [`<b>${plain(title)}</b>`, ...lines.filter(Boolean).map(plain)].join("<br>");
const isNarrow = (node) => node.clientWidth < 480;
const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1).trimEnd()}…` : text);

const LATE_COLOURS = ["#2a7f9e", "#9cc7cf", "#f3e3b5", "#ec9a5c", "#b5322a"];
const lateScale = () => LATE_COLOURS.map((shade, n) => [n / (LATE_COLOURS.length - 1), shade]);
const scaleBar = (title) => ({
  orientation: "h", y: 0, yanchor: "bottom", yref: "container", len: 0.6, thickness: 8, outlinewidth: 0,
  tickformat: ".0%", nticks: 6, ticks: "", title: { text: title, side: "bottom", font: { size: 12 } },
});

async function plot(node, traces, { xaxis, yaxis, ...layout }) {
  await loadPlotly();
  const axis = { fixedrange: true, automargin: true, zeroline: false, gridcolor: colour("rule"), ticks: "", ticklabelstandoff: 6 };
  const titled = (its) => ({ ...axis, ...its, title: { ...its?.title, font: { size: 12 }, standoff: 10 } });
  await Plotly.newPlot(node, traces.map((trace) => ({ hoverinfo: "text", ...trace })), {
    height: 300,
    margin: { l: 4, r: 12, t: 8, b: 28 },
    font: { family: getComputedStyle(node).fontFamily, size: 12, color: colour("muted") },
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom" },
    hoverlabel: { bgcolor: "white", bordercolor: colour("muted"), align: "left", font: { color: colour("ink") } },
    showlegend: traces.filter((trace) => trace.name).length > 1,
    dragmode: false,
    xaxis: titled(xaxis),
    yaxis: titled(yaxis),
    ...layout,
  }, { displayModeBar: false });
}

/** Rows down the side, first on top. They are placed by number, because two can share a name. */
const rowAxis = (node, labels) => ({
  tickvals: labels.map((_, n) => n),
  ticktext: labels.map((label) => plain(clipped(label, isNarrow(node) ? 22 : 38))),
  range: [labels.length - 0.5, -0.5],
  showgrid: false,
});

/** Each bar has a label, a value, a text at its end, and optionally a colour, a tip and an interval. */
function plotBars(node, bars, xaxis = {}) {
  const ends = bars.flatMap((bar) => [bar.value, ...(bar.interval ?? [])]);
  const [least, greatest] = [Math.min(xaxis.start ?? 0, ...ends), Math.max(xaxis.start ?? 0, ...ends)];
  const y = bars.map((_, n) => n);
  return plot(node, [{
    type: "bar", orientation: "h", y, x: bars.map((bar) => bar.value),
    marker: { color: bars.map((bar) => bar.colour ?? colour("blue")) },
    hovertext: bars.map((bar) => hover(bar.label, bar.text, bar.tip)),
    error_x: {
      visible: bars.some((bar) => bar.interval), symmetric: false, color: colour("ink"), thickness: 1,
      array: bars.map((bar) => bar.interval && bar.interval[1] - bar.value),
      arrayminus: bars.map((bar) => bar.interval && bar.value - bar.interval[0]),
    },
  }], {
    height: Math.max(40 + 28 * bars.length, 200), bargap: 0.35,
    xaxis: { range: [least, greatest + (greatest - least) * 0.04], nticks: 5, ...xaxis },
    yaxis: rowAxis(node, bars.map((bar) => bar.label)),
    margin: { l: 4, r: 14 + 6.5 * Math.max(...bars.map((bar) => bar.text.length)), t: 4, b: 28 },
    annotations: bars.map((bar, n) => ({
      text: plain(bar.text), y: n, x: 1, xref: "paper", xanchor: "left", showarrow: false, font: { color: colour("ink") },
    })),
  });
}

/** The x axis of a timeline, and a shade over each slot that has no data. */
function timeAxis(node, slots) {
  const room = node.clientWidth / 70;
  const step = [1, 2, 3, 6, 12, 24, 60, 120].find((months) => slots.length / months <= room) ?? 240;
  const ticks = slots.map((slot, n) => ({ ...slot, n })).filter(({ month }) => month % step === 0);
  const label = ({ month }, n) => step >= 12 ? String(yearOf(month))
    : MONTH_NAMES[month % 12] + (n && yearOf(ticks[n - 1].month) === yearOf(month) ? "" : `<br>${yearOf(month)}`);
  const gaps = slots.map((slot, n) => ({ ...slot, n })).filter((slot) => !slot.held?.flights);
  return {
    xaxis: { tickvals: ticks.map((t) => t.n), ticktext: ticks.map(label), tickangle: 0, showgrid: false, range: [-0.5, slots.length - 0.5] },
    shapes: gaps.map(({ n }) => ({
      type: "rect", layer: "below", x0: n - 0.5, x1: n + 0.5, yref: "paper", y0: 0, y1: 1, line: { width: 0 }, fillcolor: colour("page"),
    })),
    annotations: gaps.filter((slot) => slot.skipped).map(({ n, skipped }) => ({
      text: `${skipped} months not loaded`, textangle: -90, x: n, y: 0.5, yref: "paper", showarrow: false, font: { size: 11 },
    })),
  };
}

/** A line over a timeline's rows. A month without a value breaks it; a weak one is a hollow dot. */
function monthLine(rows, name, shade, value, write, line = {}) {
  return {
    name, mode: "lines+markers", cliponaxis: false, y: rows.map((row) => row && value(row)),
    line: { color: shade, width: 2, ...line },
    marker: {
      size: rows.map((row) => (rows.length <= 40 ? 7 : row?.partial || row?.thin ? 5 : 2)),
      color: rows.map((row) => (row?.partial || row?.thin ? "white" : shade)),
      line: { color: shade, width: 1.5 }, opacity: 1,
    },
    hovertext: rows.map((row) => row && hover(row.label, `${name}: ${write(value(row))}`, row.tip, row.partial)),
  };
}
