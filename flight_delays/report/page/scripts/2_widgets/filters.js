// The filters. They are kept in the address, so that a link or a reload shows the same view.

function readFilter() {
  const given = new URLSearchParams(location.hash.slice(1));
  // A month that the lake lacks gives way to the nearest one inside the period.
  const from = lake.months.find(({ period }) => period >= (given.get("from") ?? "")) ?? lake.months.at(-1);
  const to = lake.months.findLast(({ period }) => period <= (given.get("to") ?? "9999")) ?? lake.months[0];
  const id = (name, known) => known.find((value) => String(value) === given.get(name)) ?? null;
  const ends = [from, to].map((m) => m?.month ?? 0);
  return {
    view: given.get("view"),
    from: Math.min(...ends),
    to: Math.max(...ends),
    carrier: id("carrier", filterCarriers()),
    airport: id("airport", filterAirports()),
  };
}

function address(changes) {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) value ? given.set(name, value) : given.delete(name);
  return `#${given}`;
}

const go = (changes) => (location.hash = address(changes));
const isSet = (filter, name) => (name === "period" ? monthsWithin(filter).length < lake.months.length : filter[name] != null);
const filterCarriers = once(() => keyValues("months", "carrier"));
const filterAirports = once(() => [...new Set([...keyValues("routes", "airport"), ...keyValues("weather", "airport")])]);

function makeFilters(node) {
  const selects = {};
  const select = (name, label, options, change = (value) => go({ [name]: value })) => {
    selects[name] = element("select", { name, change: (event) => change(event.target.value) },
      options.map(([value, text]) => element("option", { value }, text)));
    return element(`label.${name}`, {}, element("span", {}, label), selects[name]);
  };
  const named = (ids, name) => ids.map((id) => [id, name(id)]).sort((a, b) => a[1].localeCompare(b[1]));
  const months = lake.months.map(({ period, month }) => [period, monthName(month)]);
  const reset = element("button", { click: () => go({ from: "", to: "", carrier: "", airport: "" }) }, "Reset");
  fill(node,
    select("from", "From", months, (from) => go(from > selects.to.value ? { from, to: from } : { from })),
    select("to", "To", months, (to) => go(to < selects.from.value ? { from: to, to } : { to })),
    select("carrier", "Carrier", [["", "All carriers"], ...named(filterCarriers(), carrierName)]),
    select("airport", "Airport", [["", "All airports"], ...named(filterAirports(), airportName)]),
    reset,
  );
  return (filter, view) => {
    for (const name of ["from", "to"]) selects[name].value = periodOf(filter[name]);
    for (const name of ["carrier", "airport"]) {
      selects[name].value = filter[name] ?? "";
      selects[name].disabled = !view.filters.includes(name);
    }
    selects.airport.previousSibling.textContent = view.airportLabel ?? "Airport";
    reset.disabled = !FILTER_NAMES.some((name) => isSet(filter, name));
  };
}
