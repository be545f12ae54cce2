// Mouse, touch and keyboard on the map. A plain scroll always belongs to the page.

const ZOOM_STEP = 1.6;
// Pixels that an arrow key moves the map.
const PAN_STEP = 60;
// A press that strays fewer pixels than this is a click.
const CLICK_SLACK = 5;

function bindGestures(map, region, choose) {
  bindPointer(map, region, choose);
  bindKeys(map, region);
  byId("zoom-in").onclick = () => map.zoomBy(ZOOM_STEP);
  byId("zoom-out").onclick = () => map.zoomBy(1 / ZOOM_STEP);
  byId("zoom-reset").onclick = () => map.reset();
  // A pinch on a trackpad arrives as a wheel event with Ctrl held.
  const onWheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    map.zoomBy(Math.exp(-clamp(event.deltaY, -30, 30) / 100), ...positionOf(event, map));
  };
  map.frame.addEventListener("wheel", onWheel, { passive: false });
}

function positionOf(event, map) {
  const { left, top } = map.frame.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

function bindPointer(map, region, choose) {
  const { frame } = map;
  const pressed = new Map();
  const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  let travelled = 0;
  // Where a drag that selects began.
  let corner;

  frame.onpointerdown = (event) => {
    if (event.button) return;
    travelled = pressed.size ? Infinity : 0;
    // A finger scrolls the page, unless a region was asked for.
    const selects = region.box || event.shiftKey || (map.view.zoom === 1 && event.pointerType !== "touch");
    corner = selects && !pressed.size ? map.onGrid(positionOf(event, map)) : undefined;
    pressed.set(event.pointerId, positionOf(event, map));
  };
  frame.onpointermove = (event) => {
    const now = positionOf(event, map);
    const before = pressed.get(event.pointerId);
    if (!before) return map.describe(event.target.closest(".label") ? undefined : map.pointAt(...now));
    const other = [...pressed.values()].find((position) => position !== before);
    pressed.set(event.pointerId, now);
    travelled += apart(now, before);
    if (travelled < CLICK_SLACK) return;
    frame.setPointerCapture(event.pointerId);
    if (other) map.zoomBy(apart(now, other) / Math.max(1, apart(before, other)), ...other);
    else if (corner) region.span(corner, map.onGrid(now));
    else map.panBy(now[0] - before[0], now[1] - before[1]);
    map.describe(undefined);
  };
  frame.onpointerup = frame.onpointercancel = (event) => {
    if (pressed.delete(event.pointerId) && corner && travelled >= CLICK_SLACK) region.settle();
  };
  frame.onpointerleave = (event) => {
    pressed.delete(event.pointerId);
    map.describe(undefined);
  };
  frame.onclick = (event) => {
    if (travelled >= CLICK_SLACK) return;
    const label = event.target.closest(".label");
    const point = label ? undefined : map.pointAt(...positionOf(event, map));
    region.clear();
    choose(label?.dataset.group ?? String(point?.group.group ?? ""));
    map.describe(point);
  };
}

function bindKeys(map, region) {
  const zooms = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, 0: 1 / MOST_ZOOM };
  const pans = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
  map.frame.onkeydown = (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (zooms[key]) map.zoomBy(zooms[key]);
    else if (key === "Enter" || (key === "Escape" && region.box)) region.toggle();
    else if (pans[key] && region.box) region.nudge(-pans[key][0], pans[key][1], event.shiftKey);
    else if (pans[key] && map.view.zoom > 1) map.panBy(...pans[key].map((sign) => sign * PAN_STEP));
    else return;
    event.preventDefault();
  };
}
