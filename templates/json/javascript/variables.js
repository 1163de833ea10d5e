/** An input, a field, a param, an argument or a slot of the memory. */
class Variable {
  constructor({ name, type = "", value, role = "", owner = "" }, slot, members = []) {
    need(typeof name === "string", "a name is missing");
    this.name = name;
    this.role = role;
    this.owner = owner;
    this.slot = slot;
    this.standard = numberOf(value);
    this.isFloat = type === "float";
    this.isInt = type === "int";
    this.isBool = type === "bool";
    this.isEnum = members.length > 0;
    this.numbers = new Map(members.map((member) => [member.name, member.number ?? 0]));
    this.names = new Map(members.map((member) => [member.number ?? 0, member.name]));
  }

  /** What a game passes, as a number. */
  accept(value) {
    if (typeof value === "number") return this.isFloat ? Math.fround(value) : this.isEnum && !this.names.has(value) ? NaN : value;
    if (typeof value === "boolean") return value ? 1 : 0;
    if (typeof value === "string" && this.isEnum) return this.numbers.get(value) ?? NaN;
    return value === "" || typeof value === "object" || typeof value === "function" ? NaN : this.accept(Number(value));
  }

  shown(number) {
    return this.isEnum ? this.names.get(number) : this.isBool ? number === 1 : number;
  }
}

/** Variables by name. A game's objects have their keys in one order, so the last order is tried first. */
class Variables {
  constructor(kind, all) {
    this.kind = kind;
    this.all = all;
    this.named = new Map(all.map((each) => [each.name, each]));
    this.order = [...all];
    need(this.named.size === all.length, "a name is declared twice");
  }

  find(name, position) {
    const expected = this.order[position];
    if (expected !== undefined && expected.name === name) return expected;
    const found = this.named.get(name);
    if (found && position < this.order.length) this.order[position] = found;
    return found;
  }

  refuse(name) {
    throw new TypeError(`there is no ${this.kind} '${name}'; there are: ${[...this.named.keys()].join(", ") || "none"}`);
  }

  /** Hands `put` each variable, with its value in an object or, by position, in an array. */
  read(given, put, item) {
    let count = 0;
    if (Array.isArray(given)) {
      if (given.length > this.all.length) this.refuse(this.all.length);
      for (const variable of this.all) put(variable, given[count++], item);
      return;
    }
    for (const name in given) put(this.find(name, count++) ?? this.refuse(name), given[name], item);
    if (count === this.all.length) return;
    // The rest are left out, or are a class's getters.
    for (const variable of this.all) put(variable, given[variable.name] === {}[variable.name] ? undefined : given[variable.name], item);
  }
}
