const WORDS = new Map([["inf", Infinity], ["-inf", -Infinity], ["-0", -0], [null, NaN]]);
const LAST_DECISION = ["has_decided", "current", "elapsed", "streak", "argument"];

/** A slot's value as JSON can hold it. */
function saved(slot, x) {
  if (x !== x) return null;
  if (slot.isEnum || slot.isBool) return slot.shown(x);
  return x === Infinity ? "inf" : x === -Infinity ? "-inf" : x === 0 && 1 / x < 0 ? "-0" : x;
}

/** The number that a saved value stands for, or undefined if it is not of this slot's kind. */
function restored(slot, value) {
  if (slot.isEnum) return value === null && slot.standard !== slot.standard ? NaN : slot.numbers.get(value);
  if (slot.isBool) return typeof value === "boolean" ? +value : undefined;
  const x = typeof value === "number" ? value : WORDS.get(value);
  if (x === undefined || (slot.isInt && x !== (x | 0))) return undefined;
  if (x !== x && slot.role !== "since" && slot.role !== "argument") return undefined;
  return slot.isFloat ? Math.fround(x) : x;
}

/** Moves an NPC's memory, which is plain data by name, into the machine's slots and back. */
class MemorySlots extends Variables {
  constructor(all, values, actions) {
    super("slot", all);
    this.values = values;
    this.actions = actions;
    this.before = new Float64Array(all.length);
    this.fresh = Object.fromEntries(all.map((slot) => [slot.name, saved(slot, slot.standard)]));
  }

  load(memory) {
    if (!this.loadExactly(memory)) this.carryOver(memory);
  }

  store(memory) {
    const { order, before, values } = this;
    for (let at = 0; at < order.length; at++) {
      const slot = order[at], x = values[slot.slot];
      if (!Object.is(x, before[at])) memory[slot.name] = saved(slot, x);
    }
  }

  loadExactly(memory) {
    let count = 0;
    for (const name in memory) {
      const slot = this.find(name, count), x = slot && restored(slot, memory[name]);
      if (x === undefined) return false;
      this.before[count++] = this.values[slot.slot] = x;
    }
    return count === this.all.length;
  }

  /** Rewrites a memory that other rules left: what still has a meaning stays, and the rest starts fresh. */
  carryOver(memory) {
    const old = new Map(Array.isArray(memory.arguments) ? this.fromVersion1(memory) : Object.entries(memory));
    const holders = new Map([...old].map(([name, value]) => [value, name]));
    const isLost = ({ name, isEnum, numbers, role }) =>
      isEnum && LAST_DECISION.includes(role) && typeof old.get(name) === "string" && !WORDS.has(old.get(name)) && !numbers.has(old.get(name));
    const forgets = this.all.some(isLost);
    const source = ({ name, role, owner, numbers }) => {
      if (role === "age") return `${source(this.named.get(owner))}_age`;
      if (role === "part") return [...numbers.keys()].map((part) => holders.get(part)).find(Boolean);
      return forgets && LAST_DECISION.includes(role) ? undefined : name;
    };
    const carried = this.all.map((slot) => [slot.name, saved(slot, restored(slot, old.get(source(slot))) ?? slot.standard)]);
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
      const name = `choice_${+choose + 1}`, arms = this.named.get(name)?.numbers.keys() ?? [];
      entries.push([name, [...arms][part]], [`${name}_age`, age]);
    }
    return entries;
  }
}
