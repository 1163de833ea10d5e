// A life at a glance: a strip in the colours of its decisions, and the stretches around the moment on show.
"use strict";

const STRETCHES_ON_EACH_SIDE = 4, MARKS_HEIGHT = 7;

class Timeline {
  constructor(onMove) {
    Object.assign(this, { onMove, strip: byId("strip"), slider: byId("moment") });
    this.slider.addEventListener("input", () => onMove(Number(this.slider.value)));
  }

  show(life, index) {
    const time = life.times[index], row = life.rows?.[index];
    Object.assign(this.slider, { max: life.size - 1, value: index, ariaValueText: seconds(time) });
    const place = row ? `, row ${count(row.batch.first + row.row + 1)}` : "";
    byId("clock").textContent = `${seconds(time)} · decision ${count(index + 1)} of ${count(life.size)}${place}`;
    byId("stretches").replaceChildren(...this.stretches(life, index));
    const now = byId("stretches").querySelector(".now");
    byId("stretches").scrollLeft = now.offsetLeft - (byId("stretches").clientWidth - now.offsetWidth) / 2;
  }

  /** Decisions that follow one another unchanged are one stretch. */
  stretches(life, index) {
    const starts = [life.seek(index + 1, -1, life.startsStretch)], now = starts[0];
    for (let more = 0; more < STRETCHES_ON_EACH_SIDE && starts[0]; more++) starts.unshift(life.seek(starts[0], -1, life.startsStretch));
    for (let at = index + 1, more = 0; more <= STRETCHES_ON_EACH_SIDE && at <= life.decided; at++) {
      if (at === life.decided || life.startsStretch(at)) (starts.push(at), more++);
    }
    return starts.slice(0, -1).map((start, at) => {
      const { text, colour } = OUTCOMES[life.outcomes[start]], last = starts[at + 1] - 1;
      const when = start === last ? seconds(life.times[start]) : `${Number(life.times[start].toFixed(3))} to ${seconds(life.times[last])}`;
      const properties = { className: start === now ? "now" : "", tabIndex: -1, onclick: () => this.onMove(start) };
      return coloured(element("button", properties, text, element("small", {}, when)), colour);
    });
  }

  /** Each column of pixels has the colour of its first moment, and a mark if any of its moments has one. */
  paint(life) {
    const { strip } = this, scale = devicePixelRatio, pen = strip.getContext("2d");
    const width = (strip.width = Math.round(strip.clientWidth * scale)), height = (strip.height = Math.round(strip.clientHeight * scale));
    const marks = life.differences ? MARKS_HEIGHT * scale : 0;
    const [bad, accent] = ["--bad", "--accent"].map((name) => getComputedStyle(strip).getPropertyValue(name));
    // The slider's thumb stands at the left for the first moment, and at the right for the last.
    const momentAt = (x) => Math.round((x / width) * (life.size - 1));
    const mark = (x, colour) => ((pen.fillStyle = colour), pen.fillRect(x - scale / 2, 0, 2 * scale, marks - 2 * scale));
    for (let x = 0; x < width && momentAt(x) < life.decided; x++) {
      const first = momentAt(x), end = Math.min(Math.max(momentAt(x + 1), first + 1) + (x === width - 1), life.decided);
      pen.fillStyle = OUTCOMES[life.outcomes[first]].colour;
      pen.fillRect(x, marks, 1, height);
      if (life.differences?.slice(first, end).includes(true)) mark(x, bad);
    }
    for (const index of life.edits?.keys() ?? []) mark((index / (life.size - 1 || 1)) * width, accent);
  }
}
