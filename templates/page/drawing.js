// The tree: what is folded, where that leaves each card, and which path is lit.
// Cards arrive drawn and measured. `stack` and `wirePath` mirror treegen/views/pictures/layout.py.
"use strict";

const MOST_SHOWN_WHOLE = 130, SHOWN_AT_FIRST = 32, SHOWN_BY_A_CLICK = 14;

function wirePath([start, level, end, port], y0, y1, band) {
  const points = (offset) => {
    if (start === end) return [y0, y0, y1, y1, y1].map((y) => [start + offset, y]);
    const slope = Math.max(-1, Math.min(1, (y1 - y0 - port) / (level - start) / 2));
    const bend = (start + level) / 2 - offset * slope, from = y0 + port + offset, to = y1 + offset;
    return [[start, from], [bend, from], [bend, to], [level, to], [end, to]];
  };
  const [a, b, c, d, e] = points(band ? band[0] : 0), line = `M${a}C${b} ${c} ${d}L${e}`;
  if (!band) return line;
  const [f, g, h, i, j] = points(band[1]);
  return `${line}L${j}L${i}C${h} ${g} ${f}z`;
}

function stack(shown, [gap, sectionGap]) {
  for (const node of [...shown].reverse()) {
    const beside = node.children.filter((child) => child.isShown && !child.rungGap);
    const under = node.children.find((child) => child.isShown && child.rungGap);
    let used = 0;
    for (const child of beside) [child.top, used] = [used, used + child.room + gap];
    const middle = beside.length ? (beside[0].top + beside[0].y + beside.at(-1).top + beside.at(-1).y) / 2 : 0;
    node.y = Math.max(middle, node.height / 2);
    for (const child of beside) child.top += node.y - middle;
    const bottom = node.y + node.height / 2;
    node.room = beside.length ? Math.max(used - gap + node.y - middle, bottom) : bottom;
    if (under) {
      under.top = Math.max(node.room + gap, bottom + under.rungGap - (under.y - under.height / 2));
      node.room = under.top + under.room;
    }
  }
  let used = 0;
  for (const node of shown) {
    if (node.parent) node.top += node.parent.top;
    else [node.top, used] = [used, used + node.room + sectionGap];
    node.y += node.top;
  }
}

function svgGroup(markup) {
  const group = document.createElementNS("http://www.w3.org/2000/svg", "g");
  group.innerHTML = markup; // escaped where it was drawn
  return group;
}

/** A folded card hides all that follows it, but for the lit path and the card that was last found. */
class Drawing {
  constructor({ nodes, gaps }, onToggle) {
    Object.assign(this, { nodes, gaps, onToggle, lit: new Set(), entered: new Set(), matches: new Set() });
    for (const [position, node] of nodes.entries()) {
      Object.assign(node, { position, parent: nodes[node.parent], target: nodes[node.target], children: [], isOpen: true });
      node.parent?.children.push(node);
      node.results = node.rule ? 1 : 0;
    }
    for (const node of [...nodes].reverse()) if (node.parent) node.parent.results += node.results;
    if (nodes.length > MOST_SHOWN_WHOLE) this.foldTo(SHOWN_AT_FIRST);
  }

  foldTo(count) {
    for (const node of this.nodes) node.isOpen = false;
    this.open(this.nodes[0], count);
  }

  unfoldAll() {
    for (const node of this.nodes) node.isOpen = true;
  }

  /** Opens a node, and then level by level as many of those after it as `count` leaves room for. */
  open(first, count) {
    const queue = [first];
    for (const node of queue) {
      if (node !== first && queue.length + node.children.length > count) continue;
      node.isOpen = true;
      for (const child of node.children) queue.push(child);
    }
  }

  toggle(node) {
    if (!node.isOpen) return this.open(node, SHOWN_BY_A_CLICK);
    const below = [node];
    for (const each of below) {
      each.isOpen = false;
      for (const child of each.children) below.push(child);
    }
  }

  /** Follows a decision through the nodes. */
  light(events, rule) {
    const partOf = ({ id, entered }) => (model.statements[id].op === "pick" && entered >= 0 ? 0 : entered);
    const parts = new Map(events.map((event) => [event.id, partOf(event)]));
    const calls = [], lit = (this.lit = new Set()), entered = (this.entered = new Set());
    let node = this.nodes[0];
    while (lit.add(node) && node.rule !== rule) {
      if (node.kind === "jump" || (node.kind === "call" && !lit.has(node.target))) {
        if (node.kind === "call") calls.push(node);
        node = node.target;
        continue;
      }
      if (node.kind === "end") node = calls.pop();
      const part = parts.get(node.statement);
      entered.add((node = node.children.find((child) => child.part === part) || node.children.at(-1)));
    }
    this.deciding = node;
    this.found = undefined;
  }

  draw() {
    const wanted = new Set();
    for (let node of [...this.lit, this.found]) for (; node && !wanted.has(node); node = node.parent) wanted.add(node);
    for (const node of this.nodes) {
      // An answer that ends a question of the path takes no more room than its count would.
      const { parent } = node, isAnswer = parent?.kind === "if" && wanted.has(parent) && node.rule && !node.children.length;
      node.isShown = Boolean(!parent || (parent.isShown && parent.isOpen) || wanted.has(node) || isAnswer);
      if (!node.isShown) for (const element of [node.card, node.edge]) element?.remove();
    }
    this.shown = this.nodes.filter((node) => node.isShown);
    stack(this.shown, this.gaps);
    for (const node of this.shown) this.place(node);
  }

  /** A node gets its elements when it first shows, so a large brain costs only what is unfolded. */
  place(node) {
    if (!node.card) this.create(node);
    if (!node.card.isConnected) {
      document.getElementById("nodes").append(node.card);
      if (node.edge) document.getElementById("wires").append(node.edge);
    }
    const hidden = node.children.filter((child) => !child.isShown), isEntered = this.entered.has(node);
    const results = hidden.reduce((sum, child) => sum + child.results, 0);
    const states = {
      lit: this.lit.has(node), entered: isEntered, decides: node === this.deciding,
      found: node === this.found, matches: this.matches.has(node), folded: hidden.length,
    };
    const classes = ["node", node.kind, ...Object.keys(states).filter((name) => states[name])].join(" ");
    const look = [classes, node.y, node.parent?.y, results, node.isOpen].join();
    if (look === node.look) return;
    node.look = look;
    node.card.setAttribute("class", classes);
    node.card.setAttribute("transform", `translate(${node.x} ${node.y})`);
    if (node.children.length) this.labelToggle(node, node.isOpen ? "−" : `+${results || ""}`);
    if (!node.edge) return;
    node.edge.setAttribute("class", isEntered ? "wire lit" : "wire");
    [...node.edge.children].forEach((path, index) => {
      path.setAttribute("d", wirePath(node.wire, node.parent.y, node.y, node.wire[4][index]));
    });
  }

  create(node) {
    const toggle = `<g class="toggle" transform="translate(${node.width - 8} 0)"><rect y="-9" height="18" rx="9"/><text y="4"/></g>`;
    node.card = svgGroup(node.markup + (node.children.length ? toggle : ""));
    Object.assign(node.card, { id: `card-${node.position}`, role: "treeitem", ariaLabel: node.text });
    if (node.rule) coloured(node.card, node.colour).dataset.rule = node.rule;
    if (node.children.length) node.card.addEventListener("click", () => this.onToggle(node));
    if (!node.parent) return;
    const bands = node.wire[4].map(([, , colour]) => `<path class="counted" fill="${colour}"/>`).join("");
    node.edge = svgGroup(`${bands}<path class="line" ${node.lineStyle}/>`);
  }

  labelToggle(node, label) {
    const [pill, text] = node.card.lastChild.children, width = 11 + 7 * label.length;
    pill.setAttribute("width", width);
    text.setAttribute("x", width / 2);
    text.textContent = label;
  }

  get bounds() {
    const most = (edge) => this.shown.reduce((largest, node) => Math.max(largest, edge(node)), 0);
    return { width: most((node) => node.x + node.width) + 16, height: most((node) => node.top + node.room) };
  }
}
