const WORDS = new Map([["inf", Infinity], ["-inf", -Infinity], ["-0", -0], ["nan", null]]);
const LAST_DECISION = ["has_decided", "current", "elapsed", "streak", "argument"];

const wordFor = (x) => (x > 0 ? "inf" : x < 0 ? "-inf" : x === 0 ? "-0" : null);
const savedNumber = (x) => (x - x === 0 && !Object.is(x, -0) ? x : wordFor(x));

/** A slot's value as JSON can hold it. */
const saved = (slot, x) => (x === x && (slot.kind === ENUM || slot.kind === BOOL) ? slot.shown(x) : savedNumber(x));

/** Stores a saved value, and says whether it was of this slot's kind. */
function restore(slot, value, values) {
  const { kind, slot: at } = slot;
  if (value === null) return (values[at] = NaN), slot.standard !== slot.standard || (kind === FLOAT && slot.role === "argument");
  if (kind === BOOL) return (values[at] = value === true ? 1 : 0), typeof value === "boolean";
  if (kind === ENUM) return restoreMember(slot, value, values);
  if (typeof value !== "number") return WORDS.has(value) && restore(slot, WORDS.get(value), values);
  if (kind === INT) return (values[at] = saturated(value)), Number.isFinite(value);
  return restoreNumber(slot, value, values);
}

// The two usual cases, which are small enough to be inlined.
function restoreNumber(slot, value, values) {
  if (typeof value !== "number") return false;
  values[slot.slot] = slot.kind === FLOAT ? Math.fround(value) : value;
  return value === value;
}

function restoreMember(slot, value, values) {
  const position = typeof value === "string" ? slot.position(value) : -1;
  if (position >= 0) values[slot.slot] = slot.numbers[position];
  return position >= 0;
}

/** Moves an NPC's memory, which is plain data by name, into the machine's slots and back. */
class MemorySlots {
  constructor(all, values, actions) {
    this.all = all;
    this.named = new Variables("slots", all).named;
    this.values = values;
    this.actions = actions;
    this.before = new Float64Array(values.length);
    // Engines are much faster where a line always has the same name, and nearly every memory has these.
    const usual = ["seed", "current", "elapsed"].map((name) => all.find((slot) => slot.name === name && slot.role === name));
    [this.seed, this.current, this.elapsed] = usual;
    this.others = all.filter((slot) => !usual.includes(slot));
    this.fresh = Object.fromEntries(all.map((slot) => [slot.name, saved(slot, slot.standard)]));
  }

  load(memory) {
    if (!this.loadExactly(memory)) this.carryOver(memory);
  }

  store(memory) {
    const { seed, current, elapsed, others, before, values } = this;
    if (seed) memory.seed = savedNumber(values[seed.slot]);
    if (current) memory.current = current.labelOf[values[current.slot] | 0];
    if (elapsed) memory.elapsed = savedNumber(values[elapsed.slot]);
    for (let at = 0; at < others.length; at++) {
      const slot = others[at], x = values[slot.slot];
      if (Object.is(x, before[slot.slot])) continue;
      if (slot.kind === NUMBER) memory[slot.name] = savedNumber(x);
      else memory[slot.name] = saved(slot, x);
    }
  }

  /** Says whether the memory has these very slots, each with a value of its kind. */
  loadExactly(memory) {
    const { seed, current, elapsed, others, before, values } = this;
    let count = 0;
    for (const _ in memory) count++;
    if (count !== this.all.length) return false;
    if (seed && !restoreNumber(seed, memory.seed, values)) return false;
    if (current && !restoreMember(current, memory.current, values) && !restore(current, memory.current, values)) return false;
    if (elapsed && !restoreNumber(elapsed, memory.elapsed, values) && !restore(elapsed, memory.elapsed, values)) return false;
    for (let at = 0; at < others.length; at++) {
      const slot = others[at], { kind, name } = slot; // each kind has its own line, which so meets fewer names
      if (kind === NUMBER && restoreNumber(slot, memory[name], values)) before[slot.slot] = values[slot.slot];
      else if (kind === FLOAT && restoreNumber(slot, memory[name], values)) before[slot.slot] = values[slot.slot];
      else if (restore(slot, memory[name], values)) before[slot.slot] = values[slot.slot];
      else return false;
    }
    return true;
  }

  /** Rewrites a memory that other rules left: what still has a meaning stays, and the rest starts fresh. */
  carryOver(memory) {
    const old = new Map(Array.isArray(memory.arguments) ? this.fromVersion1(memory) : Object.entries(memory));
    const holders = new Map([...old].map(([name, value]) => [value, name]));
    const isLost = ({ name, kind, positions, role }) =>
      kind === ENUM && LAST_DECISION.includes(role) && typeof old.get(name) === "string" && !positions.has(old.get(name));
    const forgets = this.all.some(isLost);
    const source = ({ name, role, owner, labels }) => {
      if (role === "age") return `${source(this.named.get(owner))}_age`;
      if (role === "part") return labels.map((part) => holders.get(part)).find(Boolean);
      return forgets && LAST_DECISION.includes(role) ? undefined : name;
    };
    const carried = this.all.map((slot) => {
      const isKept = restore(slot, old.get(source(slot)), this.values);
      return [slot.name, saved(slot, isKept ? this.values[slot.slot] : slot.standard)];
    });
    // Deleting from the end keeps an object in the form that engines read fastest.
    for (const name of Object.keys(memory).reverse()) delete memory[name];
    Object.defineProperties(memory, Object.getOwnPropertyDescriptors(Object.fromEntries(carried)));
    this.loadExactly(memory);
  }

  /** Version 1 went by position, so its memories fit only the rules that saved them. */
  fromVersion1({ random, current, elapsed, arguments: numbers, since, picks }) {
    const entries = [["seed", random], ["has_decided", current >= 0], ["current", this.actions[current]?.name], ["elapsed", elapsed]];
    this.all.filter(({ role }) => role === "argument").forEach((slot, at) => entries.push([slot.name, saved(slot, Number(numbers[at] ?? slot.standard))]));
    for (const action in since) entries.push([`since_${this.actions[action]?.name}`, since[action]]);
    for (const [choose, { part, age }] of Object.entries(picks)) {
      const name = `choice_${+choose + 1}`;
      entries.push([name, this.named.get(name)?.labels[part]], [`${name}_age`, age]);
    }
    return entries;
  }
}
