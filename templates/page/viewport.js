// Panning and zooming, by mouse and touch.
"use strict";

const MARGIN = 24, TOOLS_HEIGHT = 36, SMALLEST_SCALE = 0.002, LARGEST_SCALE = 4, LARGEST_FIT = 1.25, DRAG_THRESHOLD = 4;

class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  pointers = new Map();

  constructor(canvas, scene, onMove) {
    Object.assign(this, { canvas, scene, onMove });
    canvas.addEventListener("pointerdown", (event) => event.button || this.pointers.set(event.pointerId, this.pointOf(event)));
    canvas.addEventListener("pointermove", (event) => this.drag(event));
    for (const type of ["pointerup", "pointercancel"]) addEventListener(type, (event) => this.pointers.delete(event.pointerId));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.04 : 0.002)), this.pointOf(event));
    }, { passive: false });
  }

  get size() {
    return this.canvas.getBoundingClientRect();
  }

  pointOf({ clientX, clientY }) {
    const { left, top } = this.size;
    return { x: clientX - left, y: clientY - top };
  }

  /** One pointer pans. Two pinch: each move scales about the other pointer. */
  drag(event) {
    const { canvas, pointers } = this, id = event.pointerId, from = pointers.get(id), to = this.pointOf(event);
    if (!from) return;
    const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y), [, other] = [...pointers].find(([each]) => each !== id) ?? [];
    // Capturing the pointer keeps the click from the card under it, so that waits until this is surely a drag.
    if (!canvas.hasPointerCapture(id) && distance(from, to) <= DRAG_THRESHOLD) return;
    canvas.setPointerCapture(id);
    pointers.set(id, to);
    if (other) this.zoom(distance(to, other) / (distance(from, other) || 1), other);
    else this.pan(to.x - from.x, to.y - from.y);
  }

  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.scene.setAttribute("transform", `translate(${this.x} ${this.y}) scale(${this.scale})`);
    this.onMove();
  }

  zoom(factor, { x, y }) {
    const before = this.scale;
    this.scale = Math.min(Math.max(before * factor, SMALLEST_SCALE), LARGEST_SCALE);
    this.pan((this.x - x) * (this.scale / before - 1), (this.y - y) * (this.scale / before - 1));
  }

  fit({ width, height }, smallest = SMALLEST_SCALE) {
    const { size } = this, room = Math.min((size.width - 2 * MARGIN) / width, (size.height - 2 * MARGIN) / height);
    this.scale = Math.max(Math.min(room, LARGEST_FIT), smallest);
    this.x = Math.max((size.width - width * this.scale) / 2, MARGIN);
    this.y = Math.max((size.height - height * this.scale) / 2, MARGIN);
    this.pan(0, 0);
  }

  middleOf(node) {
    return { x: this.x + (node.x + node.width / 2) * this.scale, y: this.y + node.y * this.scale };
  }

  shows(node) {
    const { x, y } = this.middleOf(node), { width, height } = this.size;
    return x >= 0 && x <= width && y >= 0 && y <= height;
  }

  /** Moves no further than it takes to have a node in sight. */
  bringIn(node) {
    const { scale, size } = this;
    const shift = (start, length, room, margin) => {
      if (start >= MARGIN / 2 && start + length <= room - MARGIN / 2) return 0;
      return start < MARGIN / 2 ? margin - start : Math.max(room - margin - length, 0) - start;
    };
    this.pan(
      shift(this.x + node.x * scale, node.width * scale, size.width, MARGIN),
      shift(this.y + (node.y - node.height / 2) * scale, node.height * scale, size.height - TOOLS_HEIGHT, size.height / 6),
    );
  }
}
