// Lays months out along an axis, so that those that are missing leave a gap.

/** A gap longer than this is drawn as one break, so that two distant years can both be read. */
const LONGEST_GAP = 5;

const monthsWithin = ({ from, to }) => lake.months.filter(({ month }) => from <= month && month <= to);

/** A slot for each month from the first to the last, with `held` if it is one of those given. */
function timeline(months) {
  return months.flatMap((held, n) => {
    const first = n ? months[n - 1].month + 1 : held.month;
    const missing = held.month - first;
    const gap = missing > LONGEST_GAP
      ? [{ skipped: missing }]
      : Array.from({ length: missing }, (_, later) => ({ month: first + later }));
    return [...gap, { month: held.month, held }];
  });
}
