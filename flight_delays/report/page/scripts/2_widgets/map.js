// The United States on flat axes, with insets. Plotly's own map would fetch its outlines from the
// network, and leaves out the territories.

const RADIANS = Math.PI / 180;
// Each is placed so that its `middle` is `at` that point, in Earth radii. The first that fits is used.
const REGIONS = [
  { name: "Samoa", fits: (lon, lat) => lat < 0, middle: [-170.4, -14.2], at: [0.085, -0.245], zoom: 2 },
  { name: "Guam", fits: (lon, lat) => lon < -190 && lat < 30, middle: [-214.8, 14.3], at: [-0.05, -0.245], zoom: 1.2 },
  { fits: (lon, lat) => lat > 50, middle: [-155, 62], at: [-0.3, -0.19], zoom: 0.35 },
  { fits: (lon) => lon < -140, middle: [-157.5, 20.6], at: [-0.135, -0.23], zoom: 1 },
  { name: "Puerto Rico", fits: (lon, lat) => lat < 20, middle: [-66, 18.2], at: [0.335, -0.245], zoom: 1.6 },
  { fits: () => true, middle: [-96, 37.5], at: [0, 0], zoom: 1 },
];

const westward = (longitude) => (longitude > 0 ? longitude - 360 : longitude);
const regionOf = (longitude, latitude) => REGIONS.find((region) => region.fits(westward(longitude), latitude));

/** Albers's equal-area cone, touching at the region's middle. */
function project(longitude, latitude) {
  const lon = westward(longitude);
  const { middle, at, zoom } = regionOf(longitude, latitude);
  const cone = Math.sin(middle[1] * RADIANS);
  const radius = (lat) => Math.sqrt(1 + cone ** 2 - 2 * cone * Math.sin(lat * RADIANS)) / cone;
  const angle = cone * (lon - middle[0]) * RADIANS;
  const [x, y] = [radius(latitude) * Math.sin(angle), radius(middle[1]) - radius(latitude) * Math.cos(angle)];
  return [at[0] + zoom * x, at[1] + zoom * y];
}

const landPath = once(() => lake.outlines.map((ring) => {
  const points = [];
  for (let n = 0; n < ring.length; n += 2) points.push(project(ring[n], ring[n + 1]).map((v) => v.toFixed(4)));
  return `M${points.join("L")}Z`;
}).join(""));

/** Each dot has an airport `id`, a `weight`, a late `share`, a `tip`, and may be `thin`. */
async function plotMap(node, dots, title, choose) {
  const placed = dots.toSorted(descending((dot) => dot.weight));
  const points = placed.map(({ id }) => project(airport(id).longitude, airport(id).latitude));
  const shares = placed.filter((dot) => !dot.thin && dot.share != null).map((dot) => dot.share).sort((a, b) => a - b);
  const [cmin, cmax] = [0.05, 0.95].map((part) => shares[Math.round(part * (shares.length - 1))]);
  const regions = new Set(placed.map(({ id }) => regionOf(airport(id).longitude, airport(id).latitude)));
  const largest = Math.min(node.clientWidth / 20, 36);
  // The largest dots get their codes, as far as those do not collide.
  const named = [];
  for (let n = 0; n < Math.min(points.length, isNarrow(node) ? 0 : 10); n++) {
    if (named.every((other) => Math.hypot(points[n][0] - points[other][0], points[n][1] - points[other][1]) > 0.04)) named.push(n);
  }
  await plot(node, [{
    mode: "markers", x: points.map((p) => p[0]), y: points.map((p) => p[1]),
    hovertext: placed.map((dot) => dot.tip),
    marker: {
      size: placed.map((dot) => Math.max(largest * Math.sqrt(dot.weight / placed[0].weight), 4.5)),
      symbol: placed.map((dot) => (dot.thin ? "circle-open" : "circle")),
      color: placed.map((dot) => dot.share), colorscale: lateScale(), cmin, cmax, colorbar: scaleBar(title),
      opacity: 0.92, line: { color: "#3d4b5c", width: placed.map((dot) => (dot.thin ? 1.5 : 0.5)) },
    },
  }, {
    mode: "text", hoverinfo: "skip", x: named.map((n) => points[n][0]), y: named.map((n) => points[n][1]),
    text: named.map((n) => plain(airportCode(placed[n].id))), textfont: { size: 10, weight: 600, color: colour("ink"), shadow: "auto" },
  }], {
    height: 0.66 * node.clientWidth + 56, margin: { l: 0, r: 0, t: 0, b: 56 },
    xaxis: { visible: false, range: [-0.4, 0.38] },
    yaxis: { visible: false, range: [-0.29, 0.265], scaleanchor: "x" },
    shapes: [{ type: "path", path: landPath(), layer: "below", fillrule: "nonzero", fillcolor: colour("land"), line: { color: "white", width: 0.8 } }],
    annotations: [...regions].filter((r) => r.name).map((r) => ({ text: r.name, x: r.at[0], y: -0.28, showarrow: false, font: { size: 9 } })),
  });
  node.on("plotly_click", (event) => choose(placed[event.points[0].pointIndex].id));
}
