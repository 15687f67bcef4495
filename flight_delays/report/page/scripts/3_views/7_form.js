// Scores one flight, through the server that sent the page.

const FIELDS = [
  ["date", "Date", { type: "date" }],
  ["time", "Local departure", { type: "time" }],
  ["carrier", "Carrier", { placeholder: "AA" }],
  ["origin", "From", { placeholder: "JFK" }],
  ["dest", "To", { placeholder: "LAX" }],
  ["flight_number", "Number", { placeholder: "optional", required: false }],
];

async function askServer(flight) {
  try {
    const reply = await fetch("predict", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify({ flights: [flight] }) });
    return await reply.json();
  } catch {
    return { detail: "The server did not answer. Is it still running?" };
  }
}

function showPrediction({ probability, usual_rate, label, model, reasons, note }) {
  return [
    element("p.chance", {}, element("strong", {}, percent(probability)),
      ` chance that it ${label === "arr_del15" ? "arrives" : "leaves"} 15 minutes late or more. The usual rate is ${percent(usual_rate)}.`),
    element("ul", {}, reasons.map((reason) => element("li", {}, reason))),
    element("p.note", {}, `Model: ${modelName(model).toLowerCase()}. ${note}`),
  ];
}

/** Made once, so that a change of filter keeps what was typed. */
const scoreForm = once(() => {
  const answer = element("div.prediction", { role: "status" });
  async function submit(event) {
    event.preventDefault();
    const given = [...new FormData(event.target)].filter(([, value]) => value.trim());
    fill(answer, "Scoring…");
    const { predictions, detail } = await askServer(Object.fromEntries(given));
    fill(answer, predictions ? showPrediction(predictions[0]) : element("p.problem", {}, detail));
  }
  return element("div", {}, element("form", { submit },
    FIELDS.map(([name, label, more]) => element("label", {}, element("span", {}, label), element("input", { name, required: true, maxlength: 40, ...more }))),
    element("button.primary", {}, "Score it"),
  ), answer);
});

const FORM = {
  id: "score-a-flight", title: "Score a flight",
  build: () => (document.documentElement.dataset.served === "yes" ? { body: scoreForm() }
    : { missing: "A file cannot run the model. `flight-delays serve` shows this page with a form here, and `flight-delays predict` scores from a terminal." }),
};
