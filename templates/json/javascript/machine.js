// Each instruction's number in `run`, and its operands: a slot, a distance to jump or to the next statement,
// a routine, or a list with perhaps one of its fields.
const INSTRUCTIONS = new Map(Object.entries({
  "<": [0, "ssjj"], ">": [0, "ssjj"], "<=": [1, "ssjj"], ">=": [1, "ssjj"], "==": [2, "ssjj"],
  set: [3, "ss"], round: [4, "ss"], "+": [5, "sss"], "-": [6, "sss"], "*": [7, "sss"], "/": [8, "sss"],
  min: [9, "sss"], max: [10, "sss"], floor_divide: [11, "sss"], modulo: [12, "sss"],
  negate: [13, "ss"], abs: [14, "ss"], floor: [15, "ss"], sqrt: [16, "ss"], saturate: [17, "ss"], draw: [18, "s"],
  loop: [19, "sl"], next: [20, ""], field: [21, "sslf"], call: [22, "r"], invoke: [23, "r"], decide: [24, "ds"],
  skip: [27, "j"], visit: [28, "d"], enter: [29, "ds"], scores: [30, "s"], score: [31, "ss"], weight: [32, "ss"],
}));
const LAST_TEST = 2, DECIDE = 24, RETURN = 25, STOP = 26, SKIP = 27; // those after SKIP only trace
const MOST_STEPS = 1e10;

const saturated = (x) => Math.min(Math.max(x, -(2 ** 31)), 2 ** 31 - 1) | 0;
const escaped = (name) => name.replace(/%/g, "%25").replace(/ /g, "%20");

function numberOf(word) {
  if (/^0x[0-9a-f]{16}$/.test(word)) return new Float64Array(BigUint64Array.of(BigInt(word)).buffer)[0];
  if (/^-?\d+$/.test(word)) return Number(word);
  const number = word === "inf" ? Infinity : word === "-inf" ? -Infinity : Math.fround(word);
  need(word === "nan" || (word && number === number), `'${word}' is no slot or number`);
  return number;
}

/** Runs a file's routines on one array of numbers. Jumps go forward and calls go back, so it always ends. */
class Machine {
  constructor() {
    this.slots = new Map();
    this.lists = new Map();
    this.routines = new Map();
    this.initial = [];
    this.code = []; // a, b and c are an instruction's slots. It leads to `next`, or to `other` where a test fails.
    [this.dt, this.action, this.seed] = ["dt", "action", "memory.seed"].map((word) => this.declare(word));
    this.turn = 0;
    this.traced = null;
  }

  declare(word, value = NaN) {
    if (!this.slots.has(word)) this.slots.set(word, this.initial.push(value) - 1);
    return this.slots.get(word);
  }

  link(routines, statements) {
    this.statements = statements;
    for (const { name, code = [] } of routines) this.linkRoutine(name, code);
    this.values = Float64Array.from(this.initial);
    this.plain = this.graph(false);
  }

  linkRoutine(name, lines) {
    const { code, statements } = this, loops = [];
    // Its own slots hold where it returns to, and the turn in which it last ran.
    const routine = { start: code.length, steps: 0, back: this.initial.push(NaN, NaN) - 2 };
    let statement = 0;
    lines.forEach((line, position) => {
      const valid = (holds) => holds || need(false, `${name}: '${line}' is not a valid instruction`);
      const [word, ...words] = line.split(" "), [op, kinds] = INSTRUCTIONS.get(word) ?? [], at = code.length;
      valid(kinds?.length === words.length);
      if (word[0] === ">") words.splice(0, 2, words[1], words[0]);
      const instruction = { op, a: 0, b: 0, c: 0, list: null, next: at + 1, other: at + 1 };
      code.push(instruction);
      routine.steps += 2 ** loops.length;
      words.forEach((operand, index) => {
        if (kinds[index] === "s") {
          instruction["abc"[index]] = this.slots.get(operand) ?? this.declare(operand, /^[$%]/.test(operand) ? NaN : numberOf(operand));
        } else if (kinds[index] === "l") {
          valid((instruction.list = this.lists.get(operand)));
          instruction["abc"[index]] = this.slots.get(operand);
        } else if (kinds[index] === "f") {
          valid((instruction.c = instruction.list.fields.all.findIndex((field) => escaped(field.name) === operand)) >= 0);
        } else if (kinds[index] === "j") {
          valid(/^\d+$/.test(operand) && position + +operand < lines.length);
          instruction[index === 3 ? "other" : "next"] += +operand;
        } else if (kinds[index] === "d") {
          valid(statements[(instruction.a = statement += +operand)]);
          if (op === DECIDE) valid((instruction.a = statements[statement].rule) && (name === "decide" || name.startsWith("tree.")));
        } else {
          const callee = this.routines.get(operand);
          valid(callee && operand.startsWith(word === "call" ? "let." : "tree."));
          Object.assign(instruction, { a: at, b: callee.back, other: callee.start });
          routine.steps += word === "call" ? callee.steps * 2 ** loops.length : 0;
        }
      });
      valid(op <= LAST_TEST || op >= SKIP || !words[0]?.startsWith("input.")); // a list's slot is its length
      if (word === "loop") loops.push(instruction);
      if (word === "next") {
        // A loop starts at its `next`, which counts in a slot that nothing else can change.
        const loop = valid(loops.pop());
        Object.assign(instruction, { a: loop.a, b: loop.b, c: (loop.c = this.initial.push(NaN) - 1), other: loop.next });
        loop.next = at;
      }
    });
    need(!loops.length && routine.steps <= MOST_STEPS, `${name}: its loops or calls go on too long`);
    const op = name === "decide" || name === "finish" ? STOP : RETURN;
    code.push({ op, a: routine.back, b: 0, c: 0, list: null, next: code.length, other: code.length });
    this.routines.set(name, routine);
  }

  /** The instructions as nodes that point at each other, and past those that have nothing to do. */
  graph(isTraced) {
    const nodes = this.code.map(({ op, a, b, c, list }) => ({ op, a, b, c, list, next: null, other: null }));
    for (let at = nodes.length - 1; at >= 0; at--) {
      if (nodes[at].op === SKIP || (nodes[at].op > SKIP && !isTraced)) nodes[at] = nodes[this.code[at].next];
    }
    const [start, finish] = ["decide", "finish"].map((name) => nodes[this.routines.get(name).start]);
    this.code.forEach(({ op, next, other }, at) => {
      if (nodes[at].op === op) Object.assign(nodes[at], { next: op === DECIDE ? finish : nodes[next], other: nodes[other] });
    });
    return { nodes, start };
  }

  /** Makes one decision, and gives the number of its rule. */
  run(path) {
    const graph = path ? (this.traced ??= this.graph(true)) : this.plain, v = this.values, turn = ++this.turn;
    let rule = 0;
    for (let node = graph.start; ; ) {
      const { a, b, c } = node;
      switch (node.op) {
        case 0: node = v[a] < v[b] ? node.next : node.other; continue;
        case 1: node = v[a] <= v[b] ? node.next : node.other; continue;
        case 2: node = v[a] === v[b] ? node.next : node.other; continue;
        case 3: v[a] = v[b]; break;
        case 4: v[a] = Math.fround(v[b]); break;
        case 5: v[a] = v[b] + v[c]; break;
        case 6: v[a] = v[b] - v[c]; break;
        case 7: v[a] = v[b] * v[c]; break;
        case 8: v[a] = v[b] / v[c]; break;
        case 9: v[a] = v[c] < v[b] || v[c] !== v[c] ? v[c] : v[b]; break;
        case 10: v[a] = v[c] > v[b] || v[c] !== v[c] ? v[c] : v[b]; break;
        case 11: v[a] = v[c] === 0 ? NaN : Math.floor(v[b] / v[c]) + 0; break;
        case 12: v[a] = v[c] === 0 ? NaN : v[b] - v[c] * (Math.floor(v[b] / v[c]) + 0); break;
        case 13: v[a] = -v[b]; break;
        case 14: v[a] = Math.abs(v[b]); break;
        case 15: v[a] = Math.floor(v[b]) + 0; break;
        case 16: v[a] = Math.sqrt(v[b]); break;
        case 17: v[a] = saturated(v[b]); break;
        case 18: v[a] = mixed((v[this.seed] = (v[this.seed] + 0x9e3779b9) >>> 0)); break;
        case 19: v[c] = -1; break;
        case 20: if (!(++v[c] < v[b])) break; v[a] = v[c]; node = node.other; continue;
        case 21: v[a] = node.list.numbers[(v[b] | 0) * node.list.width + c]; break;
        case 22: v[b] = a; node = node.other; continue;
        case 23: if (v[b + 1] === turn) break; v[b + 1] = turn; v[b] = a; node = node.other; continue;
        case 24: v[this.action] = v[b]; rule = a; break;
        case 25: node = graph.nodes[v[a] | 0]; break;
        case 26: return rule;
        default: this.trace(node.op, a, v[a], v[b], path);
      }
      node = node.next;
    }
  }

  trace(op, statement, first, second, path) {
    const { place, parts } = op <= 29 ? this.statements[statement] : {}, last = path[path.length - 1];
    if (op === 28) path.push({ ...place, statement, part: -1 });
    else if (op === 29) path.push({ ...(parts[second] ?? parts[0]), statement, part: second });
    else if (op === 30 && last) last.scores = Array(first & 0xffffff).fill(NaN);
    else if (last?.scores) last.scores[first] = op === 32 && second === 0 ? NaN : second;
  }
}

/** A step of a Weyl sequence as a number in [0, 1), by MurmurHash3's finaliser. */
function mixed(bits) {
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}
