// Fetches the board's data, again and again, and draws the panels.

const REFRESH_MS = 15_000, PATIENCE_MS = 30_000;
const [main, notice] = [document.querySelector("main"), document.getElementById("notice")];
const [airportChoice, hoursChoice] = document.querySelectorAll("select");
const summary = element("section.panel.bare", { id: "glance" });
const frames = PANELS.map(({ id, half }) => element(half ? "section.panel.half" : "section.panel", { id }));
let latest, fetchedAt, timer, queue = Promise.resolve();

function say(text) {
  notice.hidden = !text;
  if (text && text !== notice.dataset.said) fill(notice, withCode((notice.dataset.said = text)));
}

function chosen() {
  const isChosen = (code) => !airportChoice.value || code === airportChoice.value;
  const own = (name) => [name, latest[name].filter((row) => isChosen(row.airport))];
  return {
    ...latest,
    ...Object.fromEntries(["events", "quarters", "wind", "scores"].map(own)),
    airports: latest.airports.map((airport, place) => ({ ...airport, place })).filter(({ icao }) => isChosen(icao)),
    alerts: latest.alerts.filter((alert) => alert.airports.some(isChosen)),
  };
}

async function drawPanel(frame, { title, build }, board) {
  const content = build(board);
  const chart = content.chart && element("div.chart", { role: "figure", "aria-label": title });
  const { scrollTop = 0, scrollLeft = 0 } = frame.querySelector(".scrolls") ?? {};
  // Held at its height meanwhile, so that the page does not jump.
  frame.style.minHeight = `${frame.offsetHeight}px`;
  frame.querySelectorAll(".js-plotly-plot").forEach((old) => Plotly.purge(old));
  fill(frame,
    element("div.heading", {}, element("h2", {}, title)),
    content.missing ? element("p.missing", {}, withCode(content.missing)) : chart || content.body,
    content.note && element("p.note", {}, content.note),
  );
  frame.querySelector(".scrolls")?.scrollTo(scrollLeft, scrollTop);
  if (chart) await content.chart(chart);
  frame.style.minHeight = "";
}

/** It goes on counting between fetches, and when they fail. */
function showAge() {
  const seconds = latest?.silent_seconds;
  if (seconds != null) summary.querySelector("strong").textContent = age(seconds + (Date.now() - fetchedAt) / 1000);
}

async function draw() {
  if (!latest) return;
  const board = chosen();
  if (!main.children.length) fill(main, summary, frames);
  fill(summary, glance(board));
  showAge();
  for (const [n, panel] of PANELS.entries()) await drawPanel(frames[n], panel, board);
}

async function fetchData(hours) {
  const reply = await fetch(`live/data?hours=${hours}`, { cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  const body = await reply?.json().catch(() => null);
  if (!reply?.ok || !body) throw new Error(body?.detail ?? "The server does not answer.");
  return { ...body, hours };
}

async function refresh() {
  clearTimeout(timer);
  try {
    [latest, fetchedAt] = [await fetchData(hoursChoice.value), Date.now()];
  } catch (error) {
    main.classList.add("stale");
    summary.querySelector(".card p")?.replaceChildren("when last heard");
    summary.querySelector(".card")?.removeAttribute("style");
    return say(`${error.message} ${latest ? "The figures below are the last that came." : ""} This page keeps trying.`);
  } finally {
    timer = setTimeout(() => enqueue(refresh), REFRESH_MS);
  }
  main.classList.remove("stale");
  say(latest.problem && latest.problem + (latest.is_past ? ` These are the ${latest.hours} hours before that.` : ""));
  document.getElementById("span").textContent = `Up to ${utc(latest.until)} UTC · refreshes every ${REFRESH_MS / 1000} s`;
  if (airportChoice.length === 1) airportChoice.append(...latest.airports.map((a) => element("option", { value: a.icao }, `${a.icao} · ${a.name}`)));
  await draw();
}

/** One piece of work at a time, so that a slow reply cannot overwrite a later one. */
function enqueue(work) {
  document.body.ariaBusy = "true";
  const mine = (queue = queue.then(work).catch(reportError).finally(() => mine === queue && (document.body.ariaBusy = "false")));
}

let width = main.clientWidth;
document.getElementById("span").textContent = "";
airportChoice.addEventListener("change", () => enqueue(draw));
hoursChoice.addEventListener("change", () => enqueue(refresh));
addEventListener("resize", () => enqueue(() => width !== (width = main.clientWidth) && draw()));
setInterval(showAge, 1000);
enqueue(refresh);
