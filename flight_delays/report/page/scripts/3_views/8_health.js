// Data health: freshness, and every month against every check.

const MARKS = { passed: "✓", warned: "!", failed: "✕", not_applicable: "–", not_run: "·" };
const loadGrid = once(() => unpackJson("health"));
const statusTotal = (months, status) => months.reduce((sum, month) => sum + (month.statuses[status] ?? 0), 0);
const hasFailed = (month) => Boolean(month.failure || month.statuses.failed);
const badge = (status) => element("span.badge", {}, element(`i.${status}`, {}, MARKS[status]), spaced(status));

const FRESHNESS = {
  id: "freshness", title: "Freshness",
  build(filter) {
    const { overdue, message } = lake.freshness;
    const stopped = monthsWithin(filter).filter((month) => month.failure);
    return {
      body: [
        element(`p.verdict.${overdue ? "warned" : "passed"}`, {}, element("b", {}, overdue ? "Stale. " : "Fresh. "), message),
        stopped.length > 0 && element("div.scrolls", {}, stopped.map(({ period, failure }) =>
          element("p.verdict.failed", {}, element("b", {}, `${period} failed in ${failure.step}. `), failure.message))),
      ],
      notes: [`As of ${lake.built}.${overdue || stopped.length ? " `flight-delays run` loads what is new, and tries again what failed." : ""}`],
    };
  },
};

/** Each month's worst result in one strip, which fits any history. A click scrolls the grid there. */
function overview(slots, table) {
  const worst = (month) => (hasFailed(month) ? "failed" : ["warned", "passed"].find((status) => month.statuses[status]) ?? "not_run");
  const jump = (n) => () => table.tBodies[0].rows[1].cells[n + 1].scrollIntoView({ inline: "center", block: "nearest" });
  return element("div.overview", {},
    element("span", {}, monthName(slots[0].month)),
    element("div", {}, slots.map(({ held }, n) => element(`i.${held ? worst(held) : "not_run"}`, { title: held?.period, click: jump(n) }))),
    element("span", {}, monthName(slots.at(-1).month)),
  );
}

function gridHead(slots) {
  const years = [];
  for (const slot of slots) {
    const year = slot.skipped ? null : yearOf(slot.month);
    if (year && years.at(-1)?.year === year) years.at(-1).span++;
    else years.push({ year, span: 1 });
  }
  return element("thead", {},
    element("tr", {}, element("th", { rowspan: 2 }, "Check"), years.map(({ year, span }) =>
      element("th.year", { colspan: span, title: year }, year && String(year).slice(span < 2 ? 2 : 0)))),
    element("tr", {}, slots.map(({ month, skipped }) =>
      element("th.month", { title: skipped ? `${skipped} months not loaded` : monthName(month) }, skipped ? "…" : MONTH_NAMES[month % 12][0]))),
  );
}

/** One listener and one tab stop serve all the cells, of which there can be twenty thousand. */
function gridTable(slots, grid) {
  const cell = (check, { month, skipped }) => {
    if (skipped) return element("td.skipped", { title: `${skipped} months not loaded` });
    const status = grid[periodOf(month)]?.[check.name]?.status ?? "not_run";
    return element(`td.${status}`, { title: `${check.name}, ${monthName(month)}: ${spaced(status)}`, "data-month": periodOf(month) }, MARKS[status]);
  };
  const rows = [...Map.groupBy(lake.checks, (check) => check.step)].map(([step, checks]) => [
    element("tr.step", {}, element("th", {}, step), element("td", { colspan: slots.length })),
    checks.map((check) => element("tr", { "data-check": check.name },
      element("th", { scope: "row", title: check.description }, check.name), slots.map((slot) => cell(check, slot)))),
  ]);
  const table = element("table.grid", { role: "grid", click: (event) => open(event.target), keydown: move }, gridHead(slots), element("tbody", {}, rows));
  let current = table.querySelector("[data-check] td:last-child");
  current.tabIndex = 0;

  function focus(next) {
    current.removeAttribute("tabindex");
    Object.assign((current = next), { tabIndex: 0 }).focus();
  }
  function open(target) {
    if (!target.dataset.month) return;
    focus(target);
    const [period, name] = [target.dataset.month, target.parentNode.dataset.check];
    showCell(period, lake.checks.find((check) => check.name === name), grid[period]?.[name]);
  }
  function move(event) {
    const lines = [...table.querySelectorAll("[data-check]")];
    const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
    const next = lines[lines.indexOf(current.parentNode) + down]?.cells[current.cellIndex + right];
    if (event.key === "Enter") open(current);
    else if (next?.tagName === "TD") focus(next);
    else return;
    event.preventDefault();
  }
  return table;
}

const CHECK_GRID = {
  id: "checks", title: "Every month against every check",
  async build(filter) {
    const months = monthsWithin(filter);
    if (!months.length) return { missing: "No month has been loaded. Load some with `flight-delays run`." };
    const [grid, slots] = [await loadGrid(), timeline(months)];
    const rows = months.flatMap(({ period }) => lake.checks.map(({ name, step }) => {
      const { status = "not_run", results } = grid[period][name] ?? {};
      return { period, step, name, ...(status === "not_run" ? {} : results[0]), status };
    }));
    const failed = months.filter(hasFailed);
    return {
      rows,
      columns: [
        column("Month", "period"), column("Step", "step"), column("Check", "name"), column("Status", "status"),
        column("Checked", "rows_checked", whole), column("At fault", "rows_failed", whole), column("Message", "message"),
      ],
      lead: `${failed.length ? `Something failed in ${describeMonths(failed)}.` : "Nothing failed."} A warning counts oddities, and holds nothing back. Choose a cell for its details.`,
      chart(node) {
        const table = gridTable(slots, grid);
        const frame = element("div.frame", {}, table);
        const legend = Object.keys(MARKS).map((status) => element("span", {}, badge(status), ` ${whole(rows.filter((row) => row.status === status).length)}`));
        const strip = overview(slots, table);
        fill(node, element("div.legend", {}, legend), strip, frame);
        table.style.setProperty("--months", slots.length);
        strip.hidden = frame.scrollWidth <= frame.clientWidth;
        frame.scrollLeft = frame.scrollWidth;
      },
      notes: ["`flight-delays status` shows the same in a terminal."],
    };
  },
};
