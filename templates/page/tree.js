// The tree as the user handles it: folding, zooming, searching and the keyboard. The deciding card stays in view.
"use strict";

const READABLE_SCALE = 0.92, ZOOM_STEP = 1.25;

class Tree {
  constructor() {
    this.drawing = new Drawing(model, (node) => this.toggle(node));
    this.viewport = new Viewport(byId("canvas"), byId("scene"), () => (byId("to-decision").hidden = this.showsDecision));
    const clicks = {
      fit: () => this.refit(SMALLEST_SCALE),
      "zoom-in": () => this.zoom(ZOOM_STEP),
      "zoom-out": () => this.zoom(1 / ZOOM_STEP),
      fold: () => (this.drawing.foldTo(1), this.refit()),
      unfold: () => (this.drawing.unfoldAll(), this.refit()),
      place: () => this.find(this.drawing.deciding),
      "to-decision": () => this.find(this.drawing.deciding),
    };
    for (const [id, onClick] of Object.entries(clicks)) byId(id).addEventListener("click", onClick);
    byId("canvas").addEventListener("keydown", (event) => this.press(event));
    byId("canvas").addEventListener("focus", ({ target }) => target.matches(":focus-visible") && this.find(this.drawing.found ?? this.drawing.deciding));
    byId("search").addEventListener("input", () => this.search());
    byId("search").addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && this.nextMatch(event.shiftKey ? -1 : 1));
    new ResizeObserver(() => this.drawing.deciding && this.follow()).observe(byId("canvas"));
  }

  get showsDecision() {
    return !this.drawing.deciding || this.viewport.shows(this.drawing.deciding);
  }

  light({ events, decision }) {
    const { drawing } = this, before = drawing.deciding, y = before?.y;
    drawing.light(events, decision.rule);
    drawing.draw();
    coloured(drawing.deciding.card, colourOf(decision));
    if (!before) this.refit();
    else if (before !== drawing.deciding || y !== before.y) this.follow();
  }

  /** Shows the deciding card, and as much of the way to it as there is room for. */
  follow() {
    const { viewport, drawing } = this;
    if (drawing.bounds.height * viewport.scale < viewport.size.height) viewport.bringIn(drawing.nodes[0]);
    for (const node of [drawing.deciding.parent, drawing.deciding]) if (node) viewport.bringIn(node);
  }

  refit(smallest = READABLE_SCALE) {
    this.drawing.draw();
    this.viewport.fit(this.drawing.bounds, smallest);
    this.follow();
  }

  zoom(factor) {
    const { viewport, drawing } = this, { width, height } = viewport.size;
    const anchor = [drawing.found, drawing.deciding].find((node) => node && viewport.shows(node));
    viewport.zoom(factor, anchor ? viewport.middleOf(anchor) : { x: width / 2, y: height / 2 });
    if (anchor) viewport.bringIn(anchor);
  }

  toggle(node) {
    const { viewport, drawing, showsDecision } = this, before = node.y;
    drawing.toggle(node);
    drawing.draw();
    viewport.pan(0, (before - node.y) * viewport.scale);
    if (showsDecision) viewport.bringIn(drawing.deciding);
  }

  find(node) {
    const { viewport, drawing } = this;
    drawing.found = node;
    drawing.draw();
    if (viewport.scale < READABLE_SCALE) viewport.zoom(READABLE_SCALE / viewport.scale, viewport.middleOf(node));
    viewport.bringIn(node);
    byId("canvas").setAttribute("aria-activedescendant", node.card.id);
  }

  findStep({ id, part }) {
    const nodes = [...this.drawing.lit].filter((node) => node.statement === id);
    if (nodes.length) this.find(nodes.findLast((node) => node.branch <= part) ?? nodes[0]);
  }

  /** The arrows move from card to card, and with Shift they pan. */
  press(event) {
    const { drawing } = this, node = drawing.found ?? drawing.deciding;
    const [across, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (across !== undefined && event.shiftKey) this.viewport.pan(-60 * across, -60 * down);
    else if (across) this.find((across < 0 ? node.parent : (node.children[0] ?? node.target)) ?? node);
    else if (down) this.find(drawing.shown[drawing.shown.indexOf(node) + down] ?? node);
    else if (event.key === "Enter" || event.key === " ") (this.toggle(node), this.find(node));
    else if (["+", "=", "-"].includes(event.key)) this.zoom(event.key === "-" ? 1 / ZOOM_STEP : ZOOM_STEP);
    else return;
    event.preventDefault();
  }

  /** A card matches by its text, its rule's number, or a value that it reads through lets. */
  search() {
    const folded = (text) => text.normalize("NFKC").toLowerCase(), wanted = folded(byId("search").value).trim();
    const holds = (node) => {
      const statement = model.statements[node.statement], parts = statement?.parts ?? [];
      const texts = (node.kind === "if" ? [parts[node.branch]] : [statement ?? node, ...parts])
        .flatMap(({ text, reads = [] }) => [text, ...reads.map((each) => model.readings[each].text)]);
      return wanted === `rule ${node.rule}` || texts.some((text) => folded(text).includes(wanted));
    };
    this.matches = wanted ? this.drawing.nodes.filter(holds) : [];
    this.drawing.matches = new Set(this.matches);
    this.match = -1;
    this.nextMatch(1);
  }

  nextMatch(direction) {
    const { matches = [], drawing } = this;
    this.match = (this.match + direction + matches.length) % matches.length;
    byId("matches").textContent = matches.length ? `${this.match + 1} of ${count(matches.length)}` : byId("search").value && "none";
    if (matches.length) return this.find(matches[this.match]);
    drawing.found = undefined;
    drawing.draw();
    this.follow();
  }
}
