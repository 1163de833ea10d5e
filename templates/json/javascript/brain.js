const NO_OPTIONS = {};

function brainOf(data) {
  const { enums = [], lists = [], actions = [], lets = [] } = data, machine = new Machine();
  const members = new Map(enums.map((each) => [each.name, each.members]));
  const variable = (record, slot) =>
    new Variable(record, slot, record.role === "current" ? actions : record.role === "part" ? record.members : members.get(record.type));
  const declared = (home, records = []) => records.map((each) => variable(each, machine.declare(`${home}.${escaped(each.name)}`)));

  const allInputs = declared("input", data.inputs), fieldsOf = [];
  for (const { name, position = 0, fields } of lists) {
    const [list] = declared("input", [{ name, value: "0" }]), column = (each) => machine.declareColumn(`input.${escaped(name)}`, escaped(each.name));
    fieldsOf[list.slot] = new Variables(`field of ${name} named`, fields.map((each) => variable(each, column(each))));
    allInputs.splice(position, 0, list);
  }
  const inputs = new Variables("input", allInputs), parameters = new Variables("param", declared("param", data.parameters));
  const slots = declared("memory", data.memory), hasMemory = slots.length > 0;
  const results = declared("result", [...new Map(actions.flatMap((each) => each.arguments ?? []).map((each) => [each.name, each])).values()]);
  const result = machine.declare("result."), { statements, rules } = placesOf(data);
  machine.link(data.routines, statements);

  const { values, columns } = machine, memorySlots = new MemorySlots(slots, values, actions);
  const labels = new Map(actions.map(({ name, number = 0 }) => [number, name]));
  const blanks = Object.fromEntries(results.map((each) => [each.name, each.shown(each.standard)]));

  const putField = (field, value, item) => (columns[field.slot][item] = field.accept(value));

  function putInput(input, value) {
    if (lists.length === 0 || fieldsOf[input.slot] === undefined) return void (values[input.slot] = input.accept(value));
    const fields = fieldsOf[input.slot], items = value ?? [];
    if (!Array.isArray(items)) throw new TypeError(`'${input.name}' is a list, so it takes an array of objects`);
    for (const { slot } of fields.all) if (columns[slot].length < items.length) columns[slot] = new Float64Array(2 * items.length);
    for (let item = 0; item < items.length; item++) {
      if (typeof items[item] !== "object" || !items[item]) throw new TypeError(`item ${item} of '${input.name}' is not an object`);
      fields.read(items[item], putField, item);
    }
    values[input.slot] = items.length;
  }

  function putParameter(parameter, value) {
    if (typeof value === "string" && parameter.isEnum && !parameter.numbers.has(value)) throw new TypeError(`param '${parameter.name}' cannot be '${value}'`);
    values[parameter.slot] = value === undefined ? parameter.standard : parameter.accept(value);
  }

  function decide(given = NO_OPTIONS, options = NO_OPTIONS) {
    for (const name in options) {
      if (name !== "memory" && name !== "dt" && name !== "parameters" && name !== "path" && name !== "values")
        throw new TypeError(`there is no option '${name}'; there are: memory, dt, parameters, path`);
    }
    const { memory, dt, parameters: changed, path, values: named } = options;
    inputs.read(given, putInput);
    if (changed) parameters.read(changed, putParameter);
    else for (const parameter of parameters.all) values[parameter.slot] = parameter.standard;
    if (hasMemory) {
      if (typeof memory !== "object" || !memory || typeof dt !== "number") throw new TypeError("this brain needs { memory, dt }: see newMemory");
      memorySlots.load(memory);
      values[machine.dt] = Math.fround(dt);
    }
    const rule = machine.run(path);
    if (hasMemory) memorySlots.store(memory);
    if (named) for (const { name, slot } of lets) named.set ? named.set(name, values[machine.slots.get(slot)]) : (named[name] = values[machine.slots.get(slot)]);
    if (actions.length === 0) return { rule, value: values[result] };
    const number = values[machine.action] | 0, carried = { ...blanks };
    for (const each of results) if (!Object.is(values[each.slot], each.standard)) carried[each.name] = each.shown(values[each.slot]);
    return { rule, action: labels.get(number), number, arguments: carried };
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
