// Adds a cube up. Every figure of flights on the page is a rate of such sums.

const yearOf = (month) => Math.floor(month / 12);
const yearsWithin = (cube, { from, to }) =>
  (layouts[cube] ?? []).filter(({ year }) => yearOf(from) <= year && year <= yearOf(to));

const foldedYears = (cube, filter) => yearsWithin(cube, filter).filter((y) => y.folded).map((y) => y.year);

/** The months outside the filter that a cube's sums include, because it has only their whole year. */
function extraMonths(cube, filter) {
  const folded = foldedYears(cube, filter);
  return lake.months.filter(
    ({ month, flights }) => flights && folded.includes(yearOf(month)) && (month < filter.from || month > filter.to),
  );
}

/** Those months in words, or nothing. Whatever shows such sums must say it. */
const alsoIncluded = (cube, filter) => describeMonths(extraMonths(cube, filter));

/** The places of the rows that pass. A filter on a key that the cube lacks does nothing. */
function passing(chunk, filter, folded) {
  const places = new Uint32Array(chunk.rows);
  let count = chunk.rows;
  for (let n = 0; n < count; n++) places[n] = n;
  for (const { name, values, numbers } of Object.values(chunk.columns)) {
    const wanted = values?.map((value) =>
      name === "month" ? folded || (filter.from <= value && value <= filter.to) : (filter[name] ?? value) === value,
    );
    if (!wanted?.includes(false)) continue;
    let kept = 0;
    for (let n = 0; n < count; n++) if (wanted[numbers[places[n]]]) places[kept++] = places[n];
    count = kept;
  }
  return places.subarray(0, count);
}

/** A row for each value of the keys `by`, with the sum of every measure. */
async function sumBy(cube, filter, by = []) {
  const years = yearsWithin(cube, filter);
  const chunks = await Promise.all(years.map(loadChunk));
  const keys = by.map((name) => ({ name, values: keyValues(cube, name) }));
  // For each combination of keys, one more than its place in `rows`.
  const slots = new Uint32Array(keys.reduce((size, key) => size * key.values.length, 1));
  const rows = [];
  const groups = chunks.map((chunk, year) => {
    const places = passing(chunk, filter, years[year].folded);
    const group = new Uint32Array(places.length);
    for (const key of keys) {
      const { values, numbers } = chunk.columns[key.name];
      const everywhere = new Map(key.values.map((value, place) => [value, place]));
      const place = values.map((value) => everywhere.get(value));
      const size = key.values.length;
      for (let n = 0; n < group.length; n++) group[n] = group[n] * size + place[numbers[places[n]]];
    }
    for (let n = 0; n < group.length; n++) {
      slots[group[n]] ||= rows.push(keysAt(chunk, by, places[n]));
      group[n] = slots[group[n]] - 1;
    }
    return { places, group, chunk };
  });
  for (const { name, near } of (years[0]?.columns ?? []).filter((column) => !column.values)) {
    const sums = new Float64Array(rows.length);
    for (const { places, group, chunk } of groups) {
      const { numbers, width } = chunk.columns[name];
      if (width) addUp(sums, group, numbers, places);
    }
    rows.forEach((row, n) => (row[name] = near ? row[near] - sums[n] : sums[n]));
  }
  return rows;
}

function keysAt({ columns }, names, place) {
  const row = {};
  for (const name of names) row[name] = columns[name].values[columns[name].numbers[place]];
  return row;
}

function addUp(sums, group, numbers, places) {
  for (let n = 0; n < group.length; n++) sums[group[n]] += numbers[places[n]];
}

const total = (rows, name) => rows.reduce((sum, row) => sum + row[name], 0);
const descending = (value) => (a, b) => (value(b) ?? -1e18) - (value(a) ?? -1e18);
const most = (rows, value) => rows.toSorted(descending(value))[0];
