// A life is one NPC's decisions in order. `Sandbox` is one that the user steps through by hand, and
// recording.js has those that a game recorded.
"use strict";

const CHECKPOINT_EVERY = 128;

/**
 * A subclass gives `size`, and `at(index)`: the moment's `values` and `dt`, and a `memory` where the NPC's is
 * replaced. Checkpoints of the memory make any moment quick to reach.
 */
class Life {
  outcomes = [];
  times = [];
  checkpoints = [];
  decided = 0;
  revision = 0; // grows with each moment that is decided

  /** Decides the moments before `end`. */
  advance(end) {
    for (const last = Math.min(end, this.size); this.decided < last; this.decided++) {
      const index = this.decided, moment = this.at(index);
      if (index % CHECKPOINT_EVERY === 0) this.checkpoints[index / CHECKPOINT_EVERY] = copyOf(this.memory);
      const decision = decide(moment, (this.memory = moment.memory ?? this.memory));
      this.times[index] = index ? this.times[index - 1] + (moment.dt > 0 ? moment.dt : 0) : 0;
      this.note(index, decision);
      this.revision++;
    }
  }

  note(index, decision) {
    this.outcomes[index] = outcomeOf(decision);
  }

  /** What was decided from a moment on is out of date. */
  forget(index) {
    const checkpoint = Math.floor(index / CHECKPOINT_EVERY);
    if (checkpoint * CHECKPOINT_EVERY >= this.decided) return;
    this.decided = checkpoint * CHECKPOINT_EVERY;
    this.memory = copyOf(this.checkpoints[checkpoint]);
  }

  /** The memory with which a moment starts. */
  memoryBefore(index) {
    this.advance(index + 1);
    const first = index - (index % CHECKPOINT_EVERY);
    let memory = copyOf(this.checkpoints[first / CHECKPOINT_EVERY]);
    for (let at = first; at < index; at++) {
      const moment = this.at(at);
      decide(moment, (memory = moment.memory ?? memory));
    }
    return this.at(index).memory ?? memory;
  }

  /** The nearest moment that passes a test, after this one or before it. */
  seek(index, direction, passes) {
    for (let at = index + direction; at >= 0 && at < this.size; at += direction) {
      this.advance(at + 1);
      if (passes(at)) return at;
    }
    return undefined;
  }

  startsStretch = (index) => index === 0 || this.outcomes[index] !== this.outcomes[index - 1];
}

/** Each step sets some values. An input or a param then holds until a later step sets it. */
class Sandbox extends Life {
  constructor({ seed = 0, steps = [] } = {}, starting = STARTING_VALUES) {
    super();
    this.seed = seed >>> 0;
    this.steps = steps.flatMap(({ dt, set = [], times = 1 }) =>
      Array.from({ length: times }, (_, repeat) => ({ dt: Number(dt) || 0, set: fromPairs(repeat ? [] : set) })));
    if (!this.size) this.steps.push({ dt: 0, set: new Map() });
    starting.forEach((value, at) => this.steps[0].set.has(at) || same(value, STARTING_VALUES[at]) || this.steps[0].set.set(at, value));
    this.resolve(0);
  }

  get size() {
    return this.steps.length;
  }

  at(index) {
    const { dt, values } = this.steps[index];
    return { dt, values, memory: index ? undefined : freshMemory(this.seed) };
  }

  /** What a control had before the user changed it. */
  original(index, control) {
    return STARTING_VALUES[control];
  }

  set(index, control, value) {
    if (value === undefined) this.steps[index].set.delete(control);
    else this.steps[index].set.set(control, value);
    this.resolve(index);
  }

  reseed(seed) {
    this.seed = seed >>> 0;
    this.forget(0);
  }

  extend(dt) {
    this.steps.push({ dt, set: new Map() });
    this.resolve(this.size - 1);
  }

  /** Starts again from the values of one moment, with a fresh memory. */
  restartedAt(index) {
    const values = this.steps[index].values.map((value, at) => (STATES.includes(at) ? undefined : value));
    return new Sandbox({ seed: this.seed }, values);
  }

  resolve(first) {
    for (let index = first; index < this.size; index++) {
      const values = [...(index ? this.steps[index - 1].values : STARTING_VALUES)];
      for (const state of STATES) values[state] = undefined;
      for (const [control, value] of this.steps[index].set) values[control] = value;
      this.steps[index].values = values;
    }
    this.forget(first);
  }

  get saved() {
    const steps = [];
    for (const { dt, set } of this.steps) {
      const last = steps.at(-1);
      if (last?.dt === dt && !set.size) last.times = (last.times ?? 1) + 1;
      else steps.push({ dt, set: toPairs(set) });
    }
    return { seed: this.seed, steps };
  }
}
