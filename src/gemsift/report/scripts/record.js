// One whole record, in a dialog, with the edits that can be made to it.

class RecordView {
  constructor(editor) {
    this.editor = editor;
    this.dialog = byId("record");
    byId("record-close").onclick = () => this.dialog.close();
    this.dialog.onclick = (event) => event.target === this.dialog && this.outside(event) && this.dialog.close();
    // The button that opened it may have been drawn again since.
    this.dialog.onclose = () => keepFocus(this.opener);
  }

  outside({ clientX: x, clientY: y }) {
    const { left, right, top, bottom } = this.dialog.getBoundingClientRect();
    return x < left || x > right || y < top || y > bottom;
  }

  // `said` is a passage to highlight, where no sentence is given.
  open(row, sentence, said = "") {
    Object.assign(this, { row, sentence, said, opener: document.activeElement });
    this.draw();
    this.dialog.showModal();
    this.dialog.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  }

  draw() {
    const { collection } = this.editor;
    const record = collection.recordOfRow.get(this.row);
    const units = collection.unitsOf(this.row);
    const saying = (unit) => this.said && collection.textOf(unit).includes(this.said);
    const chosen = this.sentence ? collection.unitAt(this.row, this.sentence) : units.find(saying);
    byId("record-title").textContent = `Row ${number(this.row)}`;
    const hint = `A pinned ${collection.noun} is its group’s first example; a banned one is never an example.`;
    byId("record-body").replaceChildren(
      this.facts(record),
      collection.table ? "" : this.text(record, chosen),
      element("ol", { className: "units" }, ...units.map((unit) => this.line(unit, unit === chosen))),
      element("p", { className: "fine" }, hint),
    );
  }

  facts(record) {
    const { records, categories } = this.editor.collection;
    const facts = categories.map(({ name, levels, codes }) => [name, levels[codes[record]]]);
    const known = [["id", records.id?.[record]], ...facts].filter(([, value]) => value);
    const items = known.map(([name, value]) => element("li", {}, element("bdi", {}, name), ": ", element("bdi", {}, value)));
    return element("ul", { className: "levels" }, ...items);
  }

  text(record, chosen) {
    const { collection } = this.editor;
    const whole = collection.records.text[record];
    const at = this.said && this.said !== whole.trim() ? whole.indexOf(this.said) : -1;
    let parts = at < 0 ? [whole] : [whole.slice(0, at), this.said, whole.slice(at + this.said.length)];
    if (collection.bySentence && chosen !== undefined) parts = collection.around(chosen);
    const nodes = parts.map((part, place) => (place === 1 ? element("mark", {}, part) : part));
    return element("p", { className: "whole", dir: "auto" }, ...(whole.trim() ? nodes : ["(no text)"]));
  }

  line(unit, chosen) {
    const { collection } = this.editor;
    const about = element("div", {}, element("p", {}, ...nameTag(collection.groupOf(unit)), ...remarksOn(this.editor, unit)));
    if (collection.bySentence) about.prepend(element("p", { className: "sentence", dir: "auto" }, collection.textOf(unit)));
    const tools = element("div", { className: "tools" }, ...unitTools(this.editor, unit));
    return element("li", { className: chosen && collection.bySentence ? "chosen" : "" }, about, tools);
  }
}

// What follows a unit's group: that it was moved, or its confidence, or why it was set aside.
function remarksOn({ collection, codebook }, unit) {
  const { confidence, note } = collection.units;
  const remarks = [];
  if (collection.moved.has(unit)) remarks.push("moved");
  else if (note?.[unit]) remarks.push(note[unit]);
  else if (confidence && confidence[unit] !== null) remarks.push(`confidence\u00a0${confidence[unit]}%`);
  if (codebook.holds(unit, "pin")) remarks.push("pinned");
  if (codebook.holds(unit, "ban")) remarks.push("banned");
  return remarks.flatMap((remark) => [" · ", element("bdi", {}, remark)]);
}

// Makes a button of every mention of a row that the page holds, and lets a click on its quote press that.
function bindRows(editor) {
  // A table's strays are listed by id or row, and the data gives their rows in the same order.
  all(".stray-rows tbody th:not(:has([data-row]))").forEach((cell, at) => (cell.dataset.row = editor.data.strays[at]));
  for (const mention of document.querySelectorAll("main [data-row]")) {
    const [row, sentence] = [Number(mention.dataset.row), Number(mention.dataset.sentence)];
    if (!editor.collection.firstUnit.has(row)) continue;
    const quote = mention.closest(".quote, .digest li");
    const button = mention.matches("button") ? mention : element("button", { className: "link" }, ...mention.childNodes);
    if (button !== mention) mention.append(button);
    button.setAttribute("aria-haspopup", "dialog");
    button.onclick = (event) => {
      event.stopPropagation();
      editor.record.open(row, sentence, quote?.querySelector(".said").textContent.replace(/…$/, ""));
    };
    if (!quote) continue;
    quote.classList.add("opens");
    // Selecting a quote's words, to copy them, is no click.
    quote.onclick = () => {
      if (!getSelection().isCollapsed) return;
      button.focus({ preventScroll: true });
      button.click();
    };
  }
}
