// Time as pixels: to scale while something happens, and folded where nothing does.

const IDLE_MS_MIN = 150;
const FOLD_MARGIN_MS = 8;
const FOLD_WIDTH_MAX = 56;

class Axis {
  /** `moments` are sorted: the times at which something happens. */
  constructor(moments, [from, until], left, right) {
    const idle = [];
    const inside = moments.filter((time) => time > from && time < until);
    let last = from - FOLD_MARGIN_MS;
    // A range with nothing in it has been opened on purpose.
    for (const moment of inside.length ? [...inside, until] : []) {
      if (moment - last >= IDLE_MS_MIN) idle.push([last + FOLD_MARGIN_MS, moment - FOLD_MARGIN_MS]);
      last = moment;
    }
    const foldWidth = Math.min(FOLD_WIDTH_MAX, (0.35 * (right - left)) / idle.length);
    const busy = idle.reduce((rest, [begin, end]) => rest - (end - begin), until - from);
    this.scale = (right - left - foldWidth * idle.length) / busy;

    // Busy stretches and folds take turns between these.
    this.times = [from, ...idle.flat(), until];
    this.places = [left];
    for (let index = 1; index < this.times.length; index++) {
      const span = this.times[index] - this.times[index - 1];
      this.places.push(this.places[index - 1] + (index % 2 ? span * this.scale : foldWidth));
    }
  }

  x(time) { return interpolate(this.times, this.places, time); }
  time(x) { return interpolate(this.places, this.times, x); }

  pieces(areFolds) {
    const pieces = [];
    for (let index = areFolds ? 1 : 0; index + 1 < this.times.length; index += 2) {
      const [from, until] = this.times.slice(index, index + 2);
      pieces.push({ from, until, left: this.places[index], right: this.places[index + 1] });
    }
    return pieces;
  }

  /** Round times in the busy stretches, far enough apart for their labels. */
  ticks() {
    const room = 72;
    const power = 10 ** Math.max(0, Math.floor(Math.log10(room / this.scale)));
    const step = [1, 2, 5, 10].map((size) => size * power).find((size) => size * this.scale >= room);
    const ticks = [];
    for (const { from, until } of this.pieces(false)) {
      // A short stretch may hold no multiple of the step.
      const first = [step, 10, 1].map((size) => Math.ceil(from / size) * size).find((time) => time <= until);
      for (let time = first; time <= until; time += step) {
        if (!ticks.length || this.x(time) - this.x(ticks.at(-1)) >= room - 12) ticks.push(time);
      }
    }
    return ticks;
  }
}

/** The first index whose item is not below `value`. */
function lowerBound(items, value, valueOf = (item) => item) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (valueOf(items[middle]) < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

function interpolate(inputs, outputs, value) {
  const next = lowerBound(inputs, value);
  if (next === 0) return outputs[0];
  if (next === inputs.length) return outputs.at(-1);
  const share = (value - inputs[next - 1]) / (inputs[next] - inputs[next - 1]);
  return outputs[next - 1] + share * (outputs[next] - outputs[next - 1]);
}
