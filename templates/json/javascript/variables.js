const NUMBER = 0, FLOAT = 1, INT = 2, BOOL = 3, ENUM = 4, LIST = 5;
const NOTHING = {};

/** Engines keep one copy of each key, and compare such copies at once. */
const asKey = (name) => Object.keys({ [name]: 0 })[0];

/** An input, a field, a param, an argument or a slot of the memory. */
class Variable {
  constructor({ name, type, value, role = "", owner = "" }, slot, members = []) {
    need(typeof name === "string", "a name is missing");
    this.name = asKey(name);
    this.slot = slot;
    this.kind = members.length ? ENUM : type === "float" ? FLOAT : type === "int" ? INT : type === "bool" ? BOOL : NUMBER;
    this.isParameter = false;
    this.list = null;
    this.role = role;
    this.owner = owner;
    this.standard = numberOf(value);
    this.labels = members.map((member) => asKey(member.name));
    this.numbers = Int32Array.from(members, (member) => member.number ?? 0);
    this.positions = new Map(this.labels.map((label, position) => [label, position]));
    this.labelOf = [];
    this.numbers.forEach((number, position) => (this.labelOf[number] = this.labels[position]));
  }

  /** The position of a member, or -1. A short search is quicker than a map. */
  position(label) {
    const { labels } = this;
    if (labels.length > 8) return this.positions.get(label) ?? -1;
    for (let at = 0; at < labels.length; at++) if (labels[at] === label) return at;
    return -1;
  }

  /** Stores what a game passes, as a number. */
  put(value, numbers, at) {
    const { kind } = this;
    let position;
    if (kind === FLOAT && typeof value === "number") numbers[at] = Math.fround(value);
    else if (kind <= BOOL && typeof value === "number") numbers[at] = value;
    else if (kind === BOOL && typeof value === "boolean") numbers[at] = value ? 1 : 0;
    else if (typeof value === "string" && (position = this.position(value)) >= 0) numbers[at] = this.numbers[position];
    else this.putOther(value, numbers, at);
  }

  putOther(value, numbers, at) {
    if (this.kind === LIST) numbers[at] = this.list.fill(value ?? []);
    else if (typeof value === "number") numbers[at] = this.labelOf[value] === undefined ? NaN : value;
    else if (this.isParameter && value === undefined) numbers[at] = this.standard;
    else if (typeof value === "string" && this.kind === ENUM) throw new TypeError(`'${this.name}' cannot be '${value}': ${this.labels.join(", ")}`);
    else if (value === "" || typeof value === "object" || typeof value === "function") numbers[at] = NaN;
    else this.put(Number(value), numbers, at);
  }

  shown(number) {
    return this.kind === ENUM ? this.labelOf[number | 0] : this.kind === BOOL ? number === 1 : number;
  }
}

/** Variables by name. A game's objects have their keys in one order, so the last order is tried first. */
class Variables {
  constructor(kind, all) {
    this.kind = kind;
    this.all = all;
    this.order = [...all];
    this.named = new Map(all.map((each) => [each.name, each]));
    need(this.named.size === all.length, "a name is declared twice");
  }

  expect(name, position) {
    const found = this.named.get(name);
    if (found && position < this.order.length) this.order[position] = found;
    return found;
  }

  /** Stores the values of an object or, by position, of an array. */
  read(given, numbers, offset = 0) {
    if (Array.isArray(given)) return this.readArray(given, numbers, offset);
    const { order } = this;
    let count = 0;
    for (const name in given) {
      if (count >= order.length || order[count].name !== name) this.expect(name, count) || this.refuse(name);
      const variable = order[count++];
      variable.put(given[name], numbers, variable.slot + offset);
    }
    if (count !== order.length) this.readEach(given, numbers, offset);
  }

  /** Some are left out, or are getters of a class. */
  readEach(given, numbers, offset) {
    for (const variable of this.all) {
      const value = given[variable.name];
      variable.put(value === NOTHING[variable.name] ? undefined : value, numbers, variable.slot + offset);
    }
  }

  readArray(given, numbers, offset) {
    if (given.length > this.all.length) this.refuse(this.all.length);
    this.all.forEach((variable, position) => variable.put(given[position], numbers, variable.slot + offset));
  }

  refuse(name) {
    throw new TypeError(`'${name}' is not among the ${this.kind}: ${[...this.named.keys()].join(", ") || "there are none"}`);
  }
}

/** The fields of all of a list's items, one item after another. */
class List {
  constructor(name, fields) {
    this.name = name;
    this.fields = new Variables(`fields of ${name}`, fields);
    this.width = fields.length;
    this.numbers = new Float64Array(0);
  }

  fill(items) {
    if (!Array.isArray(items)) throw new TypeError(`'${this.name}' is a list, so it takes an array of objects`);
    if (this.numbers.length < items.length * this.width) this.numbers = new Float64Array(2 * items.length * this.width);
    for (let item = 0; item < items.length; item++) {
      if (typeof items[item] !== "object" || !items[item]) throw new TypeError(`item ${item} of '${this.name}' is not an object`);
      this.fields.read(items[item], this.numbers, item * this.width);
    }
    return items.length;
  }
}
