// A panel's figures as a table and as CSV. A column is a label, a row's value, and how to write it.

const column = (label, value, write) => ({ label, write, value: typeof value === "string" ? (row) => row[value] : value });

function dataTable({ columns, rows }) {
  const kind = (c) => (c.write ? ".number" : "");
  const cell = (row, c, place) =>
    element(`td${kind(c)}`, {}, c.write ? c.write(c.value(row)) : (c.value(row) ?? NONE), !place && row.thin ? " †" : null);
  return element("div.scrolls", { tabindex: 0 }, element("table.data", {},
    element("thead", {}, element("tr", {}, columns.map((c) => element(`th${kind(c)}`, { scope: "col" }, c.label)))),
    element("tbody", {}, rows.map((row) => element(row.thin ? "tr.thin" : "tr", {}, columns.map((c, n) => cell(row, c, n))))),
  ));
}

/** A spreadsheet would run text that starts like a formula, so that gets an apostrophe. */
function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(/^\s*[-+=@]|^[\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

function downloadCsv(name, { columns, rows }, extra) {
  const all = [
    ...columns,
    rows.some((row) => "thin" in row) && column("Thin", "thin"),
    extra && column("Also includes, outside the period", () => extra),
  ].filter(Boolean);
  const lines = [all.map((c) => c.label), ...rows.map((row) => all.map((c) => c.value(row)))];
  const text = lines.map((line) => `${line.map(csvCell).join(",")}\r\n`).join("");
  // The byte order mark tells Excel that it is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
  element("a", { href, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Each card has a label, a value and lines of detail. */
const cards = (list) => element("div.cards", {}, list.map(({ label, value, details, thin, accent }) =>
  element(thin ? "div.card.thin" : "div.card", { "data-card": label, style: accent && `--accent: ${accent}` },
    element("h3", {}, label),
    element("strong", {}, value, thin ? " †" : null),
    details.map((line) => element("p", {}, line)),
  ),
));
