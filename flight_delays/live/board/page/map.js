// Aircraft and events round the chosen airports, as on a radar: in kilometres, with range rings.
// It needs no outlines, so it serves any airport, offline.

const KM_PER_DEGREE = 111.2, FEET_PER_METRE = 3.28084, KNOTS_PER_MPS = 1.94384;
const EVENT_KINDS = {
  arrival: { name: "Arrival", symbol: "circle", size: 6, shade: "green" },
  hold: { name: "Hold", symbol: "circle-open", size: 15, shade: "orange" },
  go_around: { name: "Go-around", symbol: "x", size: 11, shade: "red" },
};

const nameOf = (aircraft) => aircraft.callsign?.trim() || aircraft.icao24;
const middle = (values) => (Math.min(...values) + Math.max(...values)) / 2;

/** Gives a place's kilometres east and north of the airports' middle. */
function projection(airports) {
  const east = ({ longitude }) => ((longitude - airports[0].longitude + 540) % 360) - 180;
  const [x, y] = [middle(airports.map(east)), middle(airports.map((a) => a.latitude))];
  const narrowing = Math.cos((y * Math.PI) / 180);
  return (place) => [KM_PER_DEGREE * narrowing * (east(place) - x), KM_PER_DEGREE * (place.latitude - y)];
}

function aircraftTip(aircraft) {
  const { baro_altitude_m: altitude, velocity_mps: speed, on_ground: isDown } = aircraft;
  return hover(nameOf(aircraft),
    isDown ? "On the ground" : altitude != null && `${whole(altitude * FEET_PER_METRE)} ft`,
    speed != null && `${whole(speed * KNOTS_PER_MPS)} kt`);
}

function plotRadar(node, { airports, aircraft, events, problem }) {
  const place = projection(airports);
  const dots = (rows, trace) => ({ mode: "markers", x: rows.map((row) => place(row)[0]), y: rows.map((row) => place(row)[1]), ...trace });
  const reach = Math.max(...airports.map((a) => Math.hypot(...place(a)))) * 1.1 + 55;
  const step = [20, 50, 100, 250, 500, 1000, 2500].find((km) => reach / km <= 4.5) ?? 5000;
  const rings = [1, 2, 3, 4, 5].map((n) => n * step);
  const flying = aircraft.filter((a) => !a.on_ground), parked = aircraft.filter((a) => a.on_ground);
  return plot(node, [
    dots(parked, { name: "On the ground", showlegend: !isNarrow(node), hovertext: parked.map(aircraftTip), marker: { size: 4, color: colour("grey") } }),
    dots(flying, {
      name: "Flying", hovertext: flying.map(aircraftTip),
      marker: {
        symbol: flying.map((a) => (a.track_deg == null ? "circle" : "arrow")), angle: flying.map((a) => a.track_deg ?? 0),
        size: flying.map((a) => (a.track_deg == null ? 6 : 11)), color: colour(problem ? "grey" : "blue"), opacity: 1, line: { width: 0 },
      },
    }),
    ...Object.entries(EVENT_KINDS).map(([type, { name, symbol, size, shade }]) => {
      const its = events.filter((event) => event.type === type);
      return dots(its, {
        name, marker: { symbol, size, color: colour(shade), line: { width: type === "hold" ? 2 : 0 } },
        hovertext: its.map((event) => hover(nameOf(event), `${name} at ${event.airport}, ${clock(event.time)}`)),
      });
    }),
    dots(airports, { showlegend: false, hovertext: airports.map((a) => hover(a.icao, a.name)), marker: { symbol: "square-open", size: 13, color: colour("ink"), line: { width: 1.5 } } }),
  ], {
    height: Math.min(node.clientWidth + 30, 470), margin: { l: 0, r: 0, t: 30, b: 0 }, plot_bgcolor: colour("page"), showlegend: true,
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", font: { size: isNarrow(node) ? 10 : 12 } },
    xaxis: { visible: false, range: [-reach, reach] },
    yaxis: { visible: false, range: [-reach, reach], scaleanchor: "x" },
    shapes: rings.map((km) => ({ type: "circle", layer: "below", x0: -km, x1: km, y0: -km, y1: km, line: { color: "#d3dae3", width: 1 } })),
    annotations: [
      ...rings.filter((km) => km < reach).map((km) => ({ text: `${km} km`, x: 0, y: -km, yanchor: "bottom", font: { size: 10 } })),
      ...airports.map((a) => ({ text: plain(a.icao), x: place(a)[0], y: place(a)[1], yshift: 16, font: { size: 11, weight: 600, color: colour("ink"), shadow: "auto" } })),
    ].map((label) => ({ ...label, showarrow: false })),
  });
}
