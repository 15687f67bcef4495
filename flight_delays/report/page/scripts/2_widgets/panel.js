// The frame round one question: its answer in words, a chart or table, and what to beware of.
//
// A panel has an `id`, a `title`, the `filters` that it obeys, optional `choices`, and
// `build(filter, choice)`. That gives `{missing}`, or else a `lead`, `columns` and `rows`, `notes`,
// the `cube` that it read, and a `chart(node)` or `body` to show in place of the table.

const FILTER_NAMES = ["period", "carrier", "airport"];

function caveats(spec, content, filter) {
  const ignored = FILTER_NAMES.filter((name) => !(spec.filters ?? FILTER_NAMES).includes(name) && isSet(filter, name));
  const extra = alsoIncluded(content.cube, filter);
  return [
    ...(content.notes ?? []),
    content.rows?.some((row) => row.thin) && (content.thin ?? `† Thin: fewer than ${THIN_FLIGHTS} flights.`),
    ignored.length > 0 && `Not filtered by ${ignored.join(" or ")}.`,
    extra && `Includes ${extra}: to stay small, this file has these figures only by year. ` +
      "`flight-delays report --from --to --output` makes one that has the months.",
  ].filter(Boolean);
}

function buttons(options, chosen, choose) {
  return element("div.buttons", { role: "group" }, Object.entries(options).map(([key, label]) =>
    element("button", { "aria-pressed": String(key === chosen), "data-key": key, click: () => choose(key) }, label),
  ));
}

function makePanel(spec) {
  const node = element(`section.panel${spec.half ? ".half" : ""}${spec.bare ? ".bare" : ""}`, { id: spec.id });
  let filter, choice, asTable = false;

  const change = (apply) => (key) => enqueue(async () => {
    apply(key);
    await (await show(filter))();
    node.querySelector(`[data-key="${key}"]`)?.focus();
  });

  /** Puts up the words and figures, and returns what draws the chart. */
  async function show(current) {
    filter = current;
    const first = Object.keys(spec.choices?.() ?? {})[0];
    const content = await spec.build(filter, choice ?? (spec.choiceFollowsData ? null : first));
    const chart = content.chart && !asTable && element("div.chart", { role: "figure", "aria-label": spec.title });
    const hasOwnBody = content.chart || content.body;
    // Held at its height meanwhile, so that the page does not jump.
    node.style.minHeight = `${node.offsetHeight}px`;
    node.querySelectorAll(".js-plotly-plot").forEach((old) => Plotly.purge(old));
    fill(node,
      element("div.heading", {}, element("h2", {}, spec.title), element("div.tools", {},
        spec.choices && !content.missing && buttons(spec.choices(), content.choice ?? choice ?? first, change((key) => (choice = key))),
        content.rows && hasOwnBody && buttons({ table: "Table" }, asTable && "table", change(() => (asTable = !asTable))),
        content.rows && buttons({ csv: "CSV" }, null, () => downloadCsv(spec.id, content, alsoIncluded(content.cube, filter))),
      )),
      content.missing ? element("p.missing", {}, withCode(content.missing)) : [
        content.lead && element("p.lead", {}, content.lead),
        chart || (asTable && content.rows ? dataTable(content) : (content.body ?? dataTable(content))),
        caveats(spec, content, filter).map((note) => element("p.note", {}, withCode(note))),
      ],
    );
    return async () => {
      if (chart) await content.chart(chart);
      node.style.minHeight = "";
    };
  }
  return { node, show };
}
