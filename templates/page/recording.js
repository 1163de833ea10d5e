// The rows of a recording, as treegen/views/page/recording.py sends them, and each NPC's life in it.
"use strict";

function unpacked({ isWide, bytes }) {
  const text = atob(bytes), data = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) data[at] = text.charCodeAt(at);
  return new (isWide ? Float64Array : Float32Array)(data.buffer);
}

/** Some rows that arrived together. */
class Batch {
  constructor(sent) {
    const list = (each) => ({ counts: unpacked(each), fields: each.fields.map(column), width: each.width });
    const column = (each) => each && (each.fields ? list(each) : unpacked(each));
    Object.assign(this, sent, { dt: column(sent.dt), runs: column(sent.runs), results: column(sent.results) });
    this.columns = sent.columns.map(column);
    this.arguments = new Map(sent.arguments.map(([name, each]) => [name, column(each)]));
  }

  /** Writes a row's values over those that it lacks. */
  fill(values, row) {
    this.columns.forEach((column, at) => {
      if (!column) return;
      if (!column.fields) return void (values[at] = column[row]);
      values[at] = Array.from({ length: column.counts[row] || 0 }, (_, item) =>
        column.fields.map((field, position) => (field ? field[row * column.width + item] : this.blankField(at, position))));
    });
  }

  blankField(list, position) {
    const field = model.controls[list].fields[position];
    return parsed(field, field.blank);
  }

  /** Whether a row records another decision. What it leaves empty is not compared. */
  differs(row, decision) {
    const result = this.results?.[row] ?? NaN;
    if (Number.isNaN(result)) return false;
    if (!model.actions.length) return result !== decision.value;
    if (result !== outcomeOf(decision)) return true;
    return model.actions[result].arguments.some((argument) => {
      const recorded = this.arguments.get(argument.name)?.[row] ?? NaN;
      return !Number.isNaN(recorded) && recorded !== argumentOf(decision, argument);
    });
  }

  recordedText(row) {
    const result = this.results?.[row] ?? NaN, action = model.actions[result];
    if (Number.isNaN(result)) return "";
    if (!model.actions.length) return floatText(result);
    if (!action) return this.labels[result];
    const recorded = action.arguments.filter(({ name }) => this.arguments.has(name));
    return callText({ ...action, arguments: recorded }, ({ name }) => this.arguments.get(name)[row]);
  }
}

class RecordedLife extends Life {
  rows = [];
  differences = [];
  edits = new Map(); // for a moment: the inputs and states that the user changed there

  constructor(recording, name) {
    super();
    Object.assign(this, { recording, name, seed: recording.seed + recording.lives.size, defaults: BLANK_VALUES });
  }

  get size() {
    return this.rows.length;
  }

  add(batch, row) {
    if (batch.params[row]) this.defaults = Object.assign([...BLANK_VALUES], Object.fromEntries(batch.params[row].map(([at, text]) => [at, Number(text)])));
    this.rows.push({ batch, row, defaults: this.defaults });
  }

  recorded(index) {
    const { batch, row, defaults } = this.rows[index], values = [...defaults];
    batch.fill(values, row);
    return values;
  }

  at(index) {
    const { batch, row } = this.rows[index], values = this.recorded(index);
    for (const [control, value] of this.recording.tuned) values[control] = value;
    for (const [control, value] of this.edits.get(index) ?? []) values[control] = value;
    // With no timelines, each row is an NPC of its own.
    const isNew = index === 0 || !batch.runs, saved = batch.memories[row];
    const memory = saved ? copyOf(saved) : isNew ? freshMemory(this.seed + index) : undefined;
    return { values, dt: batch.dt?.[row] ?? 0, memory };
  }

  note(index, decision) {
    const { batch, row } = this.rows[index];
    super.note(index, decision);
    this.differences[index] = batch.differs(row, decision);
    this.differing = undefined; // the page counts them again
  }

  original(index, control) {
    return this.recorded(index)[control];
  }

  /** A param changes for the whole recording, as if the rules were edited. The rest changes at one moment. */
  set(index, control, value) {
    const isParam = PARAMS.includes(control);
    const changes = isParam ? this.recording.tuned : (this.edits.get(index) ?? new Map());
    if (value === undefined || same(value, this.original(index, control))) changes.delete(control);
    else changes.set(control, value);
    if (isParam) return this.recording.forget();
    if (changes.size) this.edits.set(index, changes);
    else this.edits.delete(index);
    this.forget(index);
  }

  get saved() {
    const edits = [...this.edits].map(([index, changes]) => [index, toPairs(changes)]);
    return { npc: this.name, tuned: toPairs(this.recording.tuned), edits };
  }
}

class Recording {
  lives = new Map();
  tuned = new Map();
  size = 0;

  constructor(batches) {
    this.seed = batches[0].seed;
    for (const batch of batches) this.add(batch);
  }

  add(sent) {
    const batch = Object.assign(new Batch(sent), { first: this.size });
    for (let row = 0; row < batch.size; row++) {
      const name = batch.runs ? batch.names[batch.runs[row]] : "";
      if (!this.lives.has(name)) this.lives.set(name, new RecordedLife(this, name));
      this.lives.get(name).add(batch, row);
    }
    this.size += batch.size;
  }

  forget() {
    for (const life of this.lives.values()) life.forget(0);
  }

  /** The life that an address names, with its changes and no others. */
  opened({ npc, tuned = [], edits = [] }) {
    const life = this.lives.get(npc) ?? this.lives.values().next().value;
    for (const each of this.lives.values()) each.edits.clear();
    this.tuned = fromPairs(tuned);
    if (life.name === npc) life.edits = new Map(edits.map(([index, pairs]) => [index, fromPairs(pairs)]));
    this.forget();
    return life;
  }
}
