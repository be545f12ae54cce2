// A rectangle of the map, which selects the dots inside it. It is kept in the grid's steps, so it zooms with them.

// The side of the rectangle that the keyboard starts with, and one key's step, as shares of the view.
const REGION_SIDE = 0.3;
const REGION_STEP = 0.04;
const MAP_HINT = "Click a dot to read its group, or drag to select a region. Ctrl + scroll zooms.";
const ZOOMED_HINT = "Drag to move. Shift + drag selects a region.";
const REGION_HINT = "Drag to draw it again. Arrows move it, Shift + arrows resize it, Esc clears it.";

class Region {
  constructor(map, changed) {
    Object.assign(this, { map, changed, node: byId("region"), button: byId("select-region") });
    map.drawn = () => this.draw();
    this.button.onclick = () => {
      this.toggle();
      if (this.box) map.frame.focus({ preventScroll: true });
    };
  }

  toggle() {
    const { x, y, zoom } = this.map.view;
    const half = (REGION_SIDE * this.map.grid) / zoom / 2;
    if (this.box) this.clear();
    else this.span([x - half, y - half], [x + half, y + half]);
    this.settle();
  }

  clear() {
    this.box = this.units = undefined;
    this.draw();
  }

  // Between two corners.
  span([x, y], [otherX, otherY]) {
    this.box = { left: Math.min(x, otherX), right: Math.max(x, otherX), bottom: Math.min(y, otherY), top: Math.max(y, otherY) };
    this.draw();
  }

  // Moves it by so many steps, or else its right and lower edges.
  nudge(across, up, resize) {
    const { grid, view } = this.map;
    const step = (REGION_STEP * grid) / view.zoom;
    const { left, right, bottom, top } = this.box;
    const [x, y] = [clamp(across * step, -right, grid - left), clamp(up * step, -top, grid - bottom)];
    if (resize) this.span([left, top], [Math.max(right + x, left + step), Math.min(bottom + y, top - step)]);
    else this.span([left + x, top + y], [right + x, bottom + y]);
    this.settle();
  }

  settle() {
    const { box } = this;
    const inside = ({ x, y }) => x >= box.left && x <= box.right && y >= box.bottom && y <= box.top;
    this.units = box && new Set(this.map.points.filter(inside).map((point) => point.index));
    this.changed();
  }

  draw() {
    const { box, map, node } = this;
    node.hidden = !box;
    this.button.setAttribute("aria-pressed", String(Boolean(box)));
    map.frame.classList.toggle("selecting", Boolean(box));
    byId("map-hint").textContent = box ? REGION_HINT : map.view.zoom > 1 ? ZOOMED_HINT : MAP_HINT;
    if (!box) return;
    const [left, top] = [map.screenX(box.left), map.screenY(box.top)];
    const sides = { left, top, width: map.screenX(box.right) - left, height: map.screenY(box.bottom) - top };
    for (const [side, pixels] of Object.entries(sides)) node.style[side] = `${pixels}px`;
  }
}
