// The groups' names on the map, placed so that none overlap.

// Pixels kept clear around a label.
const LABEL_GAP = 5;
// Where a label may sit, in label heights from its anchor. Any further and it would name other dots.
const LABEL_SHIFTS = [0, -0.5, 0.5, -1, 1];
// The share of the map that labels may hide; zooming in makes room for the rest.
const LABEL_COVER = 0.25;
// Up to this many groups, there is room for larger type.
const FEW_LABELS = 12;

const overlap = (a, b) =>
  a.x < b.x + b.width + LABEL_GAP &&
  b.x < a.x + a.width + LABEL_GAP &&
  a.y < b.y + b.height + LABEL_GAP &&
  b.y < a.y + a.height + LABEL_GAP;

class Labels {
  constructor(groups, anchors) {
    this.labels = groups.map((group, at) => {
      const node = element("span", { className: "label", dir: "auto" });
      node.dataset.group = group.group;
      return { group, node, anchor: anchors[at] };
    });
    byId("labels").classList.toggle("few", groups.length <= FEW_LABELS);
    byId("labels").append(...this.labels.map((label) => label.node));
  }

  rename() {
    for (const { group, node } of this.labels) colored(node, group).replaceChildren(dotOf(group), group.name);
  }

  measure() {
    for (const label of this.labels) {
      const { width, height } = label.node.getBoundingClientRect();
      Object.assign(label, { width, height });
    }
  }

  // Groups with the most selected documents get their places first; otherwise the largest do.
  prioritise({ group: chosen, counts, narrowed, words }) {
    const weight = ({ group }) => (narrowed ? (counts.get(group) ?? 0) + (group === chosen) : 0);
    this.labels.sort((a, b) => weight(b) - weight(a) || a.group.group - b.group.group);
    for (const label of this.labels) {
      label.node.classList.toggle("chosen", label.group === chosen);
      label.node.classList.toggle("faded", narrowed && !weight(label));
      // In a search, the names of groups without a match would only distract.
      label.wanted = label.group.size > 0 && !label.group.discarded && (!words.length || weight(label) > 0);
    }
    // Weight changes a label's width.
    this.measure();
  }

  place(map) {
    const placed = [];
    let room = LABEL_COVER * map.width * map.height;
    for (const label of this.labels) {
      const boxes = label.wanted && room > 0 ? this.candidates(label, map) : [];
      const box = boxes.find((a) => !placed.some((b) => overlap(a, b)));
      label.node.style.visibility = box ? "visible" : "hidden";
      label.box = box;
      if (!box) continue;
      label.node.style.transform = `translate(${box.x}px, ${box.y}px)`;
      placed.push(box);
      room -= box.width * box.height;
    }
  }

  // Onto a picture of the map, as they are placed.
  paint(pen) {
    for (const { group, node, box } of this.labels.filter((label) => label.box)) {
      const { fontWeight, fontSize, fontFamily, paddingLeft } = getComputedStyle(node);
      Object.assign(pen, { font: `${fontWeight} ${fontSize} ${fontFamily}`, textBaseline: "middle" });
      const [left, leading] = [box.x + parseFloat(paddingLeft) + 12, 1.2 * parseFloat(fontSize)];
      const lines = wrappedLines(pen, group.name, box.x + box.width - left + 2);
      const top = box.y + (box.height - (lines.length - 1) * leading) / 2;
      Object.assign(pen, { fillStyle: "rgb(255 255 255 / 80%)" }).fillRect(box.x, box.y, box.width, box.height);
      paintDot(Object.assign(pen, { fillStyle: group.color }), left - 8, top, 3.5, group);
      pen.fillStyle = "#1c232d";
      lines.forEach((line, at) => pen.fillText(line, left, top + at * leading));
    }
  }

  candidates({ anchor, width, height }, map) {
    const x = map.screenX(anchor[0]);
    const y = map.screenY(anchor[1]);
    if (x < 0 || y < 0 || x > map.width || y > map.height) return [];
    // Among a handful of dots, a centred label could hide the whole group.
    const lift = map.sparse ? height / 2 + map.radius + LABEL_GAP : 0;
    return LABEL_SHIFTS.map((shift) => ({
      x: Math.round(clamp(x - width / 2, LABEL_GAP, map.width - width - LABEL_GAP)),
      y: Math.round(clamp(y - lift + (shift - 0.5) * height, LABEL_GAP, map.height - height - LABEL_GAP)),
      width,
      height,
    }));
  }
}
