// What test_browser.py runs inside a page.
({
  /** Sets the inputs, as the reference takes them. */
  setInputs(given) {
    for (const [at, value] of given.entries()) change(at, value, true, true);
  },

  steps: () => stepsOf(trace).map(({ text, depth, held, remark, values }) =>
    [text, depth, held ?? null, remark, values.map(({ name, value }) => [name, value])]),

  showsDecision() {
    const [card, canvas] = [".decides .card", "#canvas"].map((each) => document.querySelector(each).getBoundingClientRect());
    return card.left >= canvas.left && card.right <= canvas.right && card.top >= canvas.top && card.bottom <= canvas.bottom;
  },

  litPath() {
    const lit = [...tree.drawing.lit].filter((node) => node.card.classList.contains("lit") && node.statement !== null);
    const rule = Number(document.querySelector(".node.decides").dataset.rule);
    return { rule, statements: [...new Set(lit.map((node) => node.statement))] };
  },

  geometry() {
    const elements = [...document.querySelectorAll(".node, .wires path, .wire path")];
    return elements.map((each) => each.getAttribute("d") || each.getAttribute("transform")).join(" ");
  },

  /** The labels and cards that overlap another, or stick out of their card or their drawing. */
  misplaced() {
    const faults = [], rect = (element) => element.getBoundingClientRect();
    const within = (a, b) => a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;
    const meet = (a, b) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0.5 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.5;
    for (const svg of document.querySelectorAll("svg")) {
      for (const selector of ["text", ".card, .tag"]) {
        const found = [...svg.querySelectorAll(selector)], rects = found.map(rect);
        faults.push(...found.filter((_, n) => !within(rects[n], rect(svg)) || rects.slice(0, n).some((other) => meet(rects[n], other))));
      }
      for (const frame of svg.querySelectorAll(".card, .tag")) {
        faults.push(...[...frame.parentNode.querySelectorAll("text")].filter((text) => !within(rect(text), rect(frame))));
      }
    }
    return faults.map((element) => element.outerHTML);
  },
})
