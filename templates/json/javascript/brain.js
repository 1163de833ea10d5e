function brainOf(data) {
  const { enums = [], lists = [], actions = [], lets = [] } = data, machine = new Machine();
  const members = new Map(enums.map((each) => [each.name, each.members]));
  const variable = (record, slot) =>
    new Variable(record, slot, record.role === "current" ? actions : record.role === "part" ? record.members : members.get(record.type));
  const declared = (home, records = []) => records.map((each) => variable(each, machine.declare(`${home}.${escaped(each.name)}`)));

  const allInputs = declared("input", data.inputs);
  for (const { name, position = 0, fields } of lists) {
    const [input] = declared("input", [{ name, value: "0" }]);
    Object.assign(input, { kind: LIST, list: new List(name, fields.map(variable)) });
    machine.lists.set(`input.${escaped(name)}`, input.list);
    allInputs.splice(position, 0, input);
  }
  const inputs = new Variables("inputs", allInputs), parameters = new Variables("params", declared("param", data.parameters));
  for (const parameter of parameters.all) parameter.isParameter = true;
  const slots = declared("memory", data.memory), hasMemory = slots.length > 0;
  const results = declared("result", [...new Map(actions.flatMap((each) => each.arguments ?? []).map((each) => [each.name, each])).values()]);
  const result = machine.declare("result."), { statements, rules } = placesOf(data);
  machine.link(data.routines, statements);

  const { values } = machine, memorySlots = new MemorySlots(slots, values, actions);
  const action = variable({ name: "action", role: "current", value: "0" }, machine.action);
  const blanks = Object.fromEntries(results.map((each) => [each.name, each.shown(each.standard)]));
  let hasDefaults = false;

  function decide(given = NOTHING, options = NOTHING) {
    for (const name in options) {
      if (name !== "memory" && name !== "dt" && name !== "parameters" && name !== "path" && name !== "values")
        throw new TypeError(`'${name}' is not among the options: memory, dt, parameters, path`);
    }
    const { memory, dt, parameters: changed, path, values: named } = options;
    inputs.read(given, values);
    if (changed || !hasDefaults) {
      hasDefaults = false;
      parameters.read(changed ?? NOTHING, values);
      hasDefaults = !changed;
    }
    if (hasMemory) {
      if (typeof memory !== "object" || !memory || typeof dt !== "number") throw new TypeError("this brain needs { memory, dt }: see newMemory");
      memorySlots.load(memory);
      values[machine.dt] = Math.fround(dt);
    }
    const rule = machine.run(path);
    if (hasMemory) memorySlots.store(memory);
    if (named) giveLets(named);
    if (actions.length === 0) return { rule, value: values[result] };
    const number = values[action.slot] | 0, carried = { ...blanks };
    for (let at = 0; at < results.length; at++) {
      const each = results[at];
      if (!Object.is(values[each.slot], each.standard)) carried[each.name] = each.shown(values[each.slot]);
    }
    return { rule, action: action.labelOf[number], number, arguments: carried };
  }

  function giveLets(named) {
    for (const { name, slot } of lets) {
      const value = values[machine.slots.get(slot)];
      if (typeof named.set === "function") named.set(name, value);
      else named[name] = value;
    }
  }

  return {
    data,
    name: data.name,
    hasMemory,
    /** Where rule number n came from: { file, line, text }. */
    rule: (number) => rules[number - 1],
    /** Plain data, which structuredClone copies and JSON.stringify saves. */
    newMemory: (seed = 0) => ({ ...memorySlots.fresh, seed: seed >>> 0 }),
    decide,
  };
}
