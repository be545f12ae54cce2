// The map: dots on a canvas, seen through a view that zooms and pans.

// Pixels between the outermost dots and the frame.
const MAP_MARGIN = 30;
const MOST_ZOOM = 24;
// How near in pixels the pointer must be to pick a dot.
const REACH = 12;
// With fewer dots than this, each one matters and labels stand clear of them.
const SPARSE_POINTS = 100;
const UNSELECTED_COLOR = "#e0e2e4";
const TOOLTIP_LENGTH = 220;

// Dots differ in shape as well as colour. These are corners at a radius of 1; a circle has none.
const DOT_SHAPES = [
  [],
  [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  [[0, -1.35], [1.3, 1], [-1.3, 1]],
  [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
  [[0, 1.35], [1.3, -1], [-1.3, -1]],
];

function paintDot(pen, x, y, radius, group) {
  const corners = DOT_SHAPES[shapeOf(group)];
  pen.beginPath();
  if (!corners.length) pen.arc(x, y, radius, 0, 2 * Math.PI);
  for (const [across, down] of corners) pen.lineTo(x + across * radius, y + down * radius);
  pen.fill();
}

class DocumentMap {
  constructor(collection, { map, grid, anchors }) {
    this.collection = collection;
    this.grid = grid;
    this.frame = byId("map");
    this.canvas = this.frame.querySelector("canvas");
    this.labels = new Labels(collection.groups, anchors);
    this.points = map.row.map((row, at) => ({ index: collection.unitAt(row, map.sentence?.[at]), x: map.x[at], y: map.y[at] }));
    this.regroup();
    this.sparse = this.points.length < SPARSE_POINTS;
    this.lit = this.points;
    this.view = { zoom: 1, x: grid / 2, y: grid / 2 };
  }

  regroup() {
    for (const point of this.points) point.group = this.collection.groupOf(point.index);
    this.labels.rename();
  }

  // Pixels for one step of the grid. Both axes share it, so that nearness is not distorted.
  get scale() {
    return ((Math.min(this.width, this.height) - 2 * MAP_MARGIN) * this.view.zoom) / this.grid;
  }

  screenX(x) {
    return this.width / 2 + (x - this.view.x) * this.scale;
  }

  screenY(y) {
    return this.height / 2 - (y - this.view.y) * this.scale;
  }

  onGrid([x, y]) {
    return [this.view.x + (x - this.width / 2) / this.scale, this.view.y - (y - this.height / 2) / this.scale];
  }

  // `density` is canvas pixels to a CSS pixel.
  resize(density) {
    Object.assign(this, { width: this.frame.clientWidth, height: this.frame.clientHeight, density });
    this.canvas.width = Math.round(this.width * density);
    this.canvas.height = Math.round(this.height * density);
    this.labels.measure();
    this.draw();
  }

  show(selection) {
    const picked = new Set(selection.indices);
    this.lit = this.points.filter((point) => picked.has(point.index));
    this.words = selection.words;
    this.labels.prioritise(selection);
    this.draw();
  }

  // Zoom about a point of the screen, which stays where it is.
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const before = this.scale;
    this.view.zoom = clamp(this.view.zoom * factor, 1, MOST_ZOOM);
    const growth = this.scale / before - 1;
    this.panBy((this.width / 2 - x) * growth, (this.height / 2 - y) * growth);
  }

  panBy(right, down) {
    const { view, grid } = this;
    const edge = grid / 2 / view.zoom;
    view.x = clamp(view.x - right / this.scale, edge, grid - edge);
    view.y = clamp(view.y + down / this.scale, edge, grid - edge);
    this.describe(undefined);
    // Pointers report faster than screens refresh.
    this.pending ||= requestAnimationFrame(() => {
      this.pending = 0;
      this.draw();
    });
  }

  reset() {
    this.zoomBy(1 / MOST_ZOOM);
  }

  // Dots shrink as they crowd, and grow a little with the zoom.
  radiusFor(count) {
    const spacing = Math.min(this.width, this.height) / Math.sqrt(count);
    return clamp(0.2 * spacing * this.view.zoom ** 0.4, 1.1, 5);
  }

  draw() {
    if (!this.width) return;
    const context = this.canvas.getContext("2d");
    context.setTransform(this.density, 0, 0, this.density, 0, 0);
    context.clearRect(0, 0, this.width, this.height);
    this.radius = this.radiusFor(this.points.length);
    const narrowed = this.lit.length < this.points.length;
    if (narrowed) this.paint(context, this.points, this.radius, UNSELECTED_COLOR);
    // A few matches among thousands of dots must still catch the eye.
    this.paint(context, this.lit, Math.min(this.radiusFor(this.lit.length), 1.7 * this.radius));
    this.labels.place(this);
    this.drawn?.();

    const { zoom } = this.view;
    this.frame.classList.toggle("zoomed", zoom > 1);
    setAvailable(byId("zoom-in"), zoom < MOST_ZOOM);
    setAvailable(byId("zoom-out"), zoom > 1);
    setAvailable(byId("zoom-reset"), zoom > 1);
  }

  paint(context, points, radius, color) {
    context.globalAlpha = color ? 1 : 0.7;
    for (const point of points) {
      const x = this.screenX(point.x);
      const y = this.screenY(point.y);
      if (x < -radius || y < -radius || x > this.width + radius || y > this.height + radius) continue;
      context.fillStyle = color ?? point.group.color;
      paintDot(context, x, y, radius, point.group);
    }
  }

  // The map as it is seen, with its labels, at twice the size.
  picture() {
    const { density } = this;
    this.resize(2);
    const picture = element("canvas", { width: this.canvas.width, height: this.canvas.height });
    const pen = picture.getContext("2d");
    Object.assign(pen, { fillStyle: "#fff" }).fillRect(0, 0, picture.width, picture.height);
    pen.drawImage(this.canvas, 0, 0);
    pen.scale(2, 2);
    this.labels.paint(pen);
    this.resize(density);
    return picture;
  }

  // The nearest dot within reach; a selected one wins over the grey ones around it.
  pointAt(x, y) {
    for (const points of [this.lit, this.points]) {
      let nearest;
      let least = REACH ** 2;
      for (const point of points) {
        const distance = (this.screenX(point.x) - x) ** 2 + (this.screenY(point.y) - y) ** 2;
        if (distance < least) [nearest, least] = [point, distance];
      }
      if (nearest) return nearest;
    }
    return undefined;
  }

  // Show a dot's document beside it, or nothing.
  describe(point) {
    const tooltip = byId("tooltip");
    tooltip.hidden = !point;
    this.frame.classList.toggle("pointing", Boolean(point));
    const unchanged = point === this.described;
    this.described = point;
    if (!point || unchanged) return;
    const text = passage(this.collection.textOf(point.index), this.words, TOOLTIP_LENGTH);
    tooltip.replaceChildren(
      element("p", { dir: "auto" }, ...highlighted(text, this.words)),
      element("p", { className: "trace" }, ...nameTag(point.group), " · ", this.collection.labelOf(point.index)),
    );
    const { offsetWidth: width, offsetHeight: height } = tooltip;
    const y = this.screenY(point.y);
    const top = y + REACH + height < this.height ? y + REACH : y - REACH - height;
    tooltip.style.left = `${clamp(this.screenX(point.x) - width / 2, 8, this.width - width - 8)}px`;
    tooltip.style.top = `${Math.max(0, top)}px`;
  }
}
