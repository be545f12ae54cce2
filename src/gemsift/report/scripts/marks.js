// Shows the edits in the parts of the page that were written before it ran: names, sizes and colours.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// As the rest of the page gives them: never some as none, or most as all.
function shareOf(part, whole) {
  const percent = (100 * part) / whole;
  if (part >= whole) return "100%";
  if (percent > 0 && percent < 0.1) return "<0.1%";
  return percent > 99.9 ? ">99.9%" : `${percent.toFixed(1)}%`;
}

function fateOf(group) {
  if (group.home !== group) return `merged into ${quotedName(group.home)}`;
  if (group.discarded) return "discarded";
  return group.parts ? `to be split into ${group.parts}` : "";
}

class Marks {
  constructor(editor, { run, families, table }) {
    Object.assign(this, { editor, families, total: run.grouped, groups: editor.collection.groups });
    this.noun = table || run.unit === "sentence" ? "record" : "document";
    // Some names are clipped to fit, and go back to that on undo.
    this.names = all("[data-name-of]").map((node) => [node, this.groups[node.dataset.nameOf - 1], node.textContent]);
    // A group's colour is its own, so whatever has that colour is the group's.
    const byColor = new Map(this.groups.map((group) => [group.given.color, group]));
    this.painted = all('main [style*="--color"], main path[stroke]')
      .filter((node) => !node.closest("#relations"))
      .map((node) => [node, byColor.get(node.getAttribute("stroke") ?? node.style.getPropertyValue("--color").trim())])
      .filter(([, group]) => group);
    for (const head of all(".card-head")) head.append(element("div", { className: "tools" }));
  }

  draw() {
    for (const [node, group, written] of this.names) {
      node.textContent = group.name === group.given.name ? written : group.name;
      node.dataset.fate = fateOf(group);
    }
    for (const [node, { color }] of this.painted) {
      if (node.hasAttribute("stroke")) node.setAttribute("stroke", color);
      else node.style.setProperty("--color", color);
    }
    for (const group of this.groups) this.drawCard(group);
    this.drawRanking();
    for (const mention of all("main [data-row]")) this.drawMention(mention);
  }

  drawCard(group) {
    const card = byId(`group-${group.group}`);
    const gone = group.home !== group || group.discarded;
    card.classList.toggle("gone", gone);
    card.querySelector(".size").textContent = group.home === group ? (group.rough ? "up to " : "") + counted(group.size, this.noun) : "";
    card.querySelector(".part").textContent = gone ? "" : shareOf(group.size, this.total);
    card.querySelector(".card-head .tools").replaceChildren(...groupTools(this.editor, group, `card-${group.group}`));
  }

  drawRanking() {
    const shown = (group) => (group.discarded ? 0 : group.size);
    const familySizes = this.families.map(({ size, groups }) =>
      groups.map((own) => this.groups[own - 1]).reduce((sum, group) => sum + shown(group) - group.given.size, size),
    );
    const widest = Math.max(1, ...familySizes, ...this.groups.map(shown));
    const figures = (line, size, rough) => {
      line.querySelector(".count").textContent = size > 0 ? (rough ? "≤ " : "") + number(size) : "–";
      line.querySelector(".share").textContent = size > 0 ? shareOf(size, this.total) : "–";
    };
    for (const bar of all("[data-bar-of]")) {
      const group = this.groups[bar.dataset.barOf - 1];
      bar.style.width = `${(100 * shown(group)) / widest}%`;
      bar.hidden = !shown(group);
      if (bar.closest("a.line")) figures(bar.closest("a.line"), shown(group), group.rough);
    }
    all(".ranking summary").forEach((line, at) => figures(line, familySizes[at]));
    const lead = byId("lead-share");
    if (lead) lead.textContent = shareOf(Math.max(0, familySizes[0] ?? this.groups[0].home.size), this.total);
  }

  drawMention(mention) {
    const { collection, codebook } = this.editor;
    const unit = collection.unitAt(Number(mention.dataset.row), Number(mention.dataset.sentence));
    if (unit === undefined) return;
    const fates = [];
    if (collection.moved.has(unit)) fates.push(`moved to ${quotedName(collection.groupOf(unit))}`);
    if (codebook.holds(unit, "ban")) fates.push("banned");
    if (codebook.holds(unit, "pin")) fates.push("pinned");
    mention.dataset.fate = fates.filter((fate) => !mention.previousElementSibling?.textContent.toLowerCase().includes(fate)).join(", ");
  }
}
