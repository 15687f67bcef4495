// Starts the page, and draws it again when the address or the width changes.

let [queue, waiting] = [Promise.resolve(), 0];

/** Work is done in the order that it was asked for. The body is busy until all of it is. */
function enqueue(work) {
  waiting++;
  document.body.ariaBusy = "true";
  queue = queue.then(work).catch(reportError).finally(() => (document.body.ariaBusy = String(--waiting > 0)));
}

async function load() {
  [lake, layouts] = await Promise.all([unpackJson("context"), unpackJson("layouts")]);
  for (const month of lake.months) month.month = monthOf(month.period);
  for (const [cube, years] of Object.entries(layouts)) for (const year of years) year.cube = cube;
  const held = lake.months.filter((month) => month.flights);
  document.getElementById("span").textContent = `${describeMonths(held) || "No flights yet"} · made ${lake.built}`;
}

function staleNotice() {
  const months = lake.stale_marts.map((period) => ({ month: monthOf(period) }));
  return months.length > 0 && element("p.verdict.warned", {}, withCode(
    `The figures for ${describeMonths(months)} are missing or out of date, because their marts are not built. Run \`flight-delays report\`.`));
}

function start() {
  enqueue(async () => {
    await load();
    const main = document.querySelector("main");
    const showFilters = makeFilters(document.querySelector("#filters > div"));
    const panelsOf = once((view) => view.panels().map(makePanel));
    const tabs = Object.entries(VIEWS).map(([name, view]) => {
      const [answer, detail] = [element("strong", {}, "…"), element("small")];
      return { name, view, answer, detail, link: element("a", { id: `tab-${name}` }, element("span", {}, view.title), answer, detail) };
    });
    fill(document.getElementById("tabs"), tabs.map((tab) => tab.link));
    let shown;

    async function draw() {
      const filter = readFilter();
      const { view } = tabs.find((tab) => tab.name === filter.view) ?? tabs[0];
      const obeyed = { ...filter, ...Object.fromEntries(FILTER_NAMES.filter((name) => !view.filters.includes(name)).map((name) => [name, null])) };
      showFilters(filter, view);
      if (view !== shown) fill(main, staleNotice(), panelsOf((shown = view)).map((panel) => panel.node));
      for (const tab of tabs) {
        tab.link.href = address({ view: tab.name });
        tab.link.ariaCurrent = tab.view === view ? "page" : null;
        const [answer, detail, cube] = await tab.view.answer(filter);
        const extra = alsoIncluded(cube, filter);
        [tab.answer.textContent, tab.detail.textContent] = [answer, extra ? `${detail}; includes ${extra}` : detail];
      }
      // From the top down, letting the browser paint between, and giving way to a newer request.
      for (const panel of panelsOf(view)) {
        const chart = await panel.show(obeyed);
        await nextTask();
        await chart();
        if (location.hash !== drawing) return;
      }
    }

    let drawing, width = main.clientWidth, timer;
    const redraw = () => enqueue(() => ((drawing = location.hash), draw()));
    addEventListener("hashchange", redraw);
    addEventListener("resize", () => {
      clearTimeout(timer);
      timer = setTimeout(() => width !== (width = main.clientWidth) && redraw(), 150);
    });
    redraw();
  });
}
