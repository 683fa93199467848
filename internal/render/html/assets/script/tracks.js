// Answers questions about one row of a schedule without unrolling its loops.
// Each takes a few binary searches, so a drawing costs by its pixels and not by the program's size.

/**
 * How many items pass a test that holds for the first so many.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => boolean} passes
 */
function countPassing(items, passes) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {number[]} amounts */
function runningSums(amounts) {
  const sums = [0];
  for (const amount of amounts) sums.push(sums[sums.length - 1] + amount);
  return sums;
}

/**
 * One row of a track.
 * @typedef {object} Strip
 * @property {Bar[]} bars
 * @property {Repetition[]} repeats those that have anything in this row
 * @property {number[]} barSums the busy time before each bar
 * @property {number[]} repeatSums
 * @property {number} busy in all
 */

/** @typedef {{begin: number, end: number, times: number, period: number, strip: Strip}} Repetition */

/**
 * The strip of a whole run.
 * @param {Schedule} schedule
 * @param {number} row
 */
export function stripOf({ tracks }, row) {
  /** @type {Strip[]} */
  const strips = [];
  /**
   * @param {number} index
   * @returns {Strip}
   */
  function build(index) {
    const bars = tracks[index].bars[row];
    const repeats = tracks[index].repeats.map(({ begin, times, track }) => {
      const period = tracks[track].seconds;
      return { begin, end: begin + times * period, times, period, strip: (strips[track] ??= build(track)) };
    }).filter(({ strip }) => strip.busy > 0);
    const barSums = runningSums(bars.map(({ begin, end, idle = 0 }) => (end - begin) * (1 - idle)));
    const repeatSums = runningSums(repeats.map(({ times, strip }) => times * strip.busy));
    return { bars, repeats, barSums, repeatSums, busy: barSums[bars.length] + repeatSums[repeats.length] };
  }
  return build(0);
}

/**
 * @param {Repetition} repeat
 * @param {number} time
 */
const turnAt = ({ begin, period, times }, time) => Math.min(Math.max(Math.floor((time - begin) / period), 0), times - 1);

/**
 * How long a row has been busy by some time.
 * @param {Strip} strip
 * @param {number} time
 * @param {number} grain a loop with shorter turns counts as evenly busy
 * @returns {number}
 */
export function busyUntil({ bars, repeats, barSums, repeatSums }, time, grain = 0) {
  const b = countPassing(bars, ({ end }) => end <= time);
  const r = countPassing(repeats, ({ end }) => end <= time);
  let busy = barSums[b] + repeatSums[r];
  if (bars[b]?.begin < time) busy += (time - bars[b].begin) * (1 - (bars[b].idle ?? 0));
  if (repeats[r]?.begin < time) {
    const { begin, times, period, strip } = repeats[r];
    if (times > 1 && period < grain) return busy + (strip.busy * (time - begin)) / period;
    const turn = turnAt(repeats[r], time);
    busy += turn * strip.busy + busyUntil(strip, time - begin - turn * period, grain);
  }
  return busy;
}

/**
 * The nearest bar at each level of nesting, the outermost first: the first that ends after a time, or the last that begins before it.
 * @param {Strip} strip
 * @param {number} time in the whole run
 * @param {number} direction 1 or -1
 * @param {number} offset when the strip starts
 * @returns {Occurrence[]}
 */
function nearestBars({ bars, repeats }, time, direction, offset) {
  /** @param {{begin: number, end: number}[]} items */
  const nearest = (items) => (direction > 0
    ? countPassing(items, ({ end }) => offset + end <= time)
    : countPassing(items, ({ begin }) => offset + begin < time) - 1);
  const bar = bars[nearest(bars)];
  const own = bar ? [{ bar, begin: offset + bar.begin, end: offset + bar.end }] : [];
  // The turn that holds the time may have nothing more, and then the next turn or the next repeat has.
  const r = nearest(repeats);
  for (const repeat of [repeats[r], repeats[r + direction]].filter(Boolean)) {
    const first = turnAt(repeat, time - offset);
    for (const turn of [first, first + direction].filter((turn) => turn >= 0 && turn < repeat.times)) {
      const inner = nearestBars(repeat.strip, time, direction, offset + repeat.begin + turn * repeat.period);
      const every = repeat.times > 1 ? repeat.period : undefined;
      if (inner.length > 0) return [...own, ...inner.map((found) => ({ ...found, every: found.every ?? every }))];
    }
  }
  return own;
}

/**
 * The innermost bar that is under way at a time.
 * @param {Strip} strip
 * @param {number} time
 */
export const barAt = (strip, time) => nearestBars(strip, time, 1, 0).findLast(({ begin }) => begin <= time);

/**
 * The first bar to end after a time, or the last to begin before it.
 * @param {Strip} strip
 * @param {number} time
 * @param {number} direction 1 or -1
 * @returns {Occurrence | undefined}
 */
export const barBeyond = (strip, time, direction) =>
  nearestBars(strip, time, direction, 0).sort((a, b) => (direction > 0 ? a.end - b.end : b.begin - a.begin))[0];

/**
 * The bar under way at a time, or else the nearest within some distance.
 * @param {Strip} strip
 * @param {number} time
 * @param {number} reach
 * @returns {Occurrence | undefined}
 */
export function barNear(strip, time, reach) {
  /** @param {Occurrence} occurrence */
  const distance = ({ begin, end }) => Math.max(begin - time, time - end);
  const around = [1, -1].flatMap((direction) => barBeyond(strip, time, direction) ?? []);
  return barAt(strip, time) ?? around.filter((found) => distance(found) <= reach).sort((a, b) => distance(a) - distance(b))[0];
}
