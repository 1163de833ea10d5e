// Each instruction's code in `run`, and its operands: a slot, a distance to jump or to the next statement,
// a routine, or a list with perhaps one of its fields.
const INSTRUCTIONS = new Map(Object.entries({
  "<": [0, "ssjj"], "<=": [1, "ssjj"], "==": [2, "ssjj"], ">": [3, "ssjj"], ">=": [4, "ssjj"],
  set: [5, "ss"], round: [6, "ss"], "+": [7, "sss"], "-": [8, "sss"], "*": [9, "sss"], "/": [10, "sss"],
  min: [11, "sss"], max: [12, "sss"], floor_divide: [13, "sss"], modulo: [14, "sss"],
  negate: [15, "ss"], abs: [16, "ss"], floor: [17, "ss"], sqrt: [18, "ss"], saturate: [19, "ss"], draw: [20, "s"],
  loop: [21, "sl"], next: [22, ""], field: [23, "sslf"], call: [24, "r"], invoke: [25, "r"], decide: [26, "ds"],
  visit: [27, "d"], enter: [28, "ds"], scores: [29, "s"], score: [30, "ss"], weight: [31, "ss"], skip: [32, "j"],
}));
const FIRST_TRACE = 27, SKIP = 32, RETURN = 33, STOP = 34;
const WIDTH = 5; // an instruction's code, three operands and where it goes next; a test's third is where it fails to
const MOST_STEPS = 1e10;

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
    this.initial = [];
    this.columns = []; // for each field of each list, its value in each item
    this.columnNamed = new Map();
    [this.dt, this.action, this.seed] = ["dt", "action", "memory.seed"].map((word) => this.declare(word));
    this.turn = 0;
  }

  declare(word, value = NaN) {
    if (!this.slots.has(word)) this.slots.set(word, this.initial.push(value) - 1);
    return this.slots.get(word);
  }

  declareColumn(list, field) {
    this.columnNamed.set(`${list} ${field}`, this.columns.length);
    return this.columns.push(new Float64Array(8)) - 1;
  }

  link(routines, statements) {
    const code = [], linked = new Map(), hidden = () => this.initial.push(NaN) - 1;
    for (const { name, code: lines = [] } of routines) {
      const routine = { start: code.length, steps: 0, back: hidden() }, loops = [];
      hidden(); // the turn in which it last ran
      let statement = 0;
      lines.forEach((line, position) => {
        const [op, ...words] = line.split(" "), [number, kinds] = INSTRUCTIONS.get(op) ?? [], at = code.length;
        const valid = (holds) => need(holds, `${name}: '${line}' is not a valid instruction`);
        valid(kinds?.length === words.length);
        code.push(number, 0, 0, 0, at + WIDTH);
        routine.steps += 2 ** loops.length;
        words.forEach((word, index) => {
          const kind = kinds[index], callee = linked.get(word);
          if (kind === "s" || kind === "l") {
            code[at + 1 + index] = this.slots.get(word) ?? this.declare(word, /^[$%]/.test(word) ? NaN : numberOf(word));
          } else if (kind === "f") {
            valid((code[at + 3] = this.columnNamed.get(`${words[2]} ${word}`)) >= 0);
          } else if (kind === "j") {
            valid(/^\d+$/.test(word) && position + +word < lines.length);
            code[at + (index === 3 ? 3 : 4)] = at + WIDTH * (1 + +word);
          } else if (kind === "d") {
            valid(statements[(code[at + 1] = statement += +word)] && (op !== "decide" || statements[statement].rule));
          } else {
            valid(callee && word.startsWith(op === "call" ? "let." : "tree."));
            code.splice(at + 1, 2, callee.start, callee.back);
            routine.steps += op === "call" ? callee.steps * 2 ** loops.length : 0;
          }
        });
        if (op === "loop") {
          valid([...this.columnNamed.keys()].some((column) => column.startsWith(`${words[1]} `)));
          loops.push(at);
        } else if (op === "next") {
          valid(loops.length);
          // A loop starts at its `next`, which counts in a slot that nothing else can change.
          const loop = loops.pop(), counter = hidden();
          this.initial.push(loop + WIDTH);
          code.splice(at + 1, 3, code[loop + 1], code[loop + 2], counter);
          code.splice(loop + 3, 2, counter, at);
        }
        valid(op !== "decide" || name === "decide" || name.startsWith("tree."));
        valid(number <= 4 || number >= FIRST_TRACE || !words[0]?.startsWith("input.")); // a list's slot is its length
      });
      need(!loops.length && routine.steps <= MOST_STEPS, `${name}: its loops or calls go on too long`);
      code.push(name === "decide" || name === "finish" ? STOP : RETURN, routine.back, 0, 0, 0);
      linked.set(name, routine);
    }
    this.statements = statements;
    this.values = Float64Array.from(this.initial);
    [this.start, this.finish] = [linked.get("decide").start, linked.get("finish").start];
    this.traced = Int32Array.from(code);
    // Where no path is wanted, each instruction leads straight past those that only trace or skip.
    const plain = (this.plain = Int32Array.from(code));
    const past = (at) => (plain[at] >= FIRST_TRACE && plain[at] <= SKIP ? plain[at + 4] : at);
    for (let at = plain.length - WIDTH; at >= 0; at -= WIDTH) {
      plain[at + 4] = past(plain[at + 4]);
      if (plain[at] <= 4) plain[at + 3] = past(plain[at + 3]);
    }
  }

  /** Makes one decision, and gives the number of its rule. */
  run(path) {
    const code = path ? this.traced : this.plain, v = this.values, turn = ++this.turn;
    let rule = 0;
    for (let at = this.start; ; ) {
      const a = code[at + 1], b = code[at + 2], c = code[at + 3], op = code[at];
      at = code[at + 4];
      switch (op) {
        case 0: if (!(v[a] < v[b])) at = c; break;
        case 1: if (!(v[a] <= v[b])) at = c; break;
        case 2: if (v[a] !== v[b]) at = c; break;
        case 3: if (!(v[a] > v[b])) at = c; break;
        case 4: if (!(v[a] >= v[b])) at = c; break;
        case 5: v[a] = v[b]; break;
        case 6: v[a] = Math.fround(v[b]); break;
        case 7: v[a] = v[b] + v[c]; break;
        case 8: v[a] = v[b] - v[c]; break;
        case 9: v[a] = v[b] * v[c]; break;
        case 10: v[a] = v[b] / v[c]; break;
        case 11: v[a] = v[c] < v[b] || v[c] !== v[c] ? v[c] : v[b]; break;
        case 12: v[a] = v[c] > v[b] || v[c] !== v[c] ? v[c] : v[b]; break;
        case 13: v[a] = v[c] === 0 ? NaN : Math.floor(v[b] / v[c]) + 0; break;
        case 14: v[a] = v[c] === 0 ? NaN : v[b] - v[c] * (Math.floor(v[b] / v[c]) + 0); break;
        case 15: v[a] = -v[b]; break;
        case 16: v[a] = Math.abs(v[b]); break;
        case 17: v[a] = Math.floor(v[b]) + 0; break;
        case 18: v[a] = Math.sqrt(v[b]); break;
        case 19: v[a] = Math.min(Math.max(v[b], -(2 ** 31)), 2 ** 31 - 1) | 0; break;
        case 20: v[a] = mixed((v[this.seed] = (v[this.seed] + 0x9e3779b9) >>> 0)); break;
        case 21: v[c] = -1; break;
        case 22: if (++v[c] < v[b]) (v[a] = v[c]), (at = v[c + 1] | 0); break;
        case 23: v[a] = this.columns[c][v[b] | 0]; break;
        case 24: (v[b] = at), (at = a); break;
        case 25: if (v[b + 1] !== turn) (v[b + 1] = turn), (v[b] = at), (at = a); break;
        case 26: (v[this.action] = v[b]), (rule = this.statements[a].rule), (at = this.finish); break;
        case 32: break;
        case 33: at = v[a] | 0; break;
        case 34: return rule;
        default: if (path) this.trace(op, a, v[a], v[b], path);
      }
    }
  }

  trace(op, statement, first, second, path) {
    const { place, parts } = op <= 28 ? this.statements[statement] : {}, last = path[path.length - 1];
    if (op === 27) path.push({ ...place, statement, part: -1 });
    else if (op === 28) path.push({ ...(parts[second] ?? parts[0]), statement, part: second });
    else if (op === 29 && last) last.scores = Array(first & 0xffffff).fill(NaN);
    else if (last?.scores) last.scores[first] = op === 31 && second === 0 ? NaN : second;
  }
}

/** A step of a Weyl sequence as a number in [0, 1), by MurmurHash3's finaliser. */
function mixed(bits) {
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}
