// Numbers, months and names, in words.

const NONE = "–";
const orNone = (write) => (value) => (value == null || Number.isNaN(value) ? NONE : write(value));
const decimal = (places, signDisplay = "negative") => {
  const style = { minimumFractionDigits: places, maximumFractionDigits: places, signDisplay };
  const { format } = new Intl.NumberFormat("en-US", style);
  return orNone((value) => format(value).replace("-", "−"));
};
const [whole, tenths, score, change] = [decimal(0), decimal(1), decimal(3), decimal(3, "exceptZero")];
const percent = orNone((share) => `${tenths(100 * share)}%`);
const minutes = orNone((value) => `${tenths(value)} min`);
const counted = (count, thing) => `${whole(count)} ${thing}${count === 1 ? "" : "s"}`;
const spaced = (name) => name.replaceAll("_", " ");
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

const MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
/** A month is a number: 12 × year + 0 for January. */
const monthOf = (period) => period.slice(0, 4) * 12 + Number(period.slice(5, 7)) - 1;
const periodOf = (month) => `${yearOf(month)}-${String((month % 12) + 1).padStart(2, "0")}`;
const monthName = (month) => `${MONTH_NAMES[month % 12]} ${yearOf(month)}`;

/** Months with their runs folded: "Jan 1995 to Oct 1995, Feb 2006". */
function describeMonths(months) {
  const runs = [];
  for (const { month } of months) {
    if (runs.at(-1)?.[1] === month - 1) runs.at(-1)[1] = month;
    else runs.push([month, month]);
  }
  const said = runs.map(([a, b]) => (a === b ? monthName(a) : `${monthName(a)} to ${monthName(b)}`));
  return said.slice(0, 4).join(", ") + (runs.length > 4 ? " and others" : "");
}

const airport = once((id) => lake.airports.find((a) => a.airport_id === id) ?? {});
const carrier = once((id) => lake.carriers.find((c) => c.carrier_dot_id === id) ?? {});
const airportCode = (id) => airport(id).code ?? String(id);
const airportName = (id) => [airportCode(id), airport(id).name ?? airport(id).city].filter(Boolean).join(" · ");
const carrierCode = (id) => carrier(id).code ?? String(id);
const carrierName = (id) => (carrier(id).name ? `${carrier(id).name} (${carrierCode(id)})` : carrierCode(id));
