// Data health: one cell's counts, sample rows and history.

const runLink = ({ run_id }) => element("a", { href: lake.run_link + encodeURIComponent(run_id), target: "_blank", rel: "noopener" }, `run ${run_id.slice(0, 8)}`);

function sampleTable(rows) {
  const asText = (value) => (value == null ? null : Array.isArray(value) ? value.join(", ") : typeof value === "object" ? JSON.stringify(value) : String(value));
  return dataTable({
    columns: [...new Set(rows.flatMap(Object.keys))].map((name) => column(name, ({ values }) => asText(values[name]))),
    rows: rows.map((values) => ({ values })),
  });
}

function showCell(period, check, { status, results } = { status: "not_run", results: [] }) {
  const latest = status === "not_run" ? null : results[0];
  const dialog = element("dialog", { "aria-label": `${check.name}, ${period}`, close: () => dialog.remove(), click: (event) => event.target === dialog && dialog.close() },
    element("div", {},
      element("div.heading", {}, element("h2", {}, `${check.name}, ${monthName(monthOf(period))}`), element("button", { click: () => dialog.close() }, "Close")),
      element("p.note", {}, withCode(`${check.description} ${check.rule}`)),
      element(`p.verdict.${status}`, {}, element("b", {}, `${capitalised(spaced(status))}. `),
        latest?.message ?? `The month has no result from the ${check.step} step: it was not asked for, had nothing to work on, or was stopped before it.`),
      latest && cards([["Checked", latest.rows_checked], ["At fault", latest.rows_failed]].map(([label, count]) => ({ label, value: whole(count), details: [] }))),
      latest?.sample_rows.length > 0 && [element("h3", {}, "Sample rows"), sampleTable(latest.sample_rows)],
      results.length > 0 && [
        element("h3", {}, "History"),
        element("ol.history", {}, results.map((result) => element("li", {},
          badge(result.status), element("time", {}, result.checked_at), runLink(result), element("p", {}, result.message)))),
        element("p.note", {}, withCode("A run opens in Dagster, while `flight-delays ui` is running.")),
      ],
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}
