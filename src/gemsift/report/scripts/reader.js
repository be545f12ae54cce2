// The paged list of the selected documents or sentences.

const PAGE_SIZE = 20;
// About five lines of the list: enough to judge a document by.
const PASSAGE_LENGTH = 260;

class Reader {
  constructor(editor) {
    Object.assign(this, { editor, collection: editor.collection, page: 0 });
    byId("previous").onclick = () => this.turnTo(this.page - 1);
    byId("next").onclick = () => this.turnTo(this.page + 1);
  }

  // With `stay`, at the same page and scroll.
  show(selection, stay) {
    this.selection = selection;
    const { group, indices } = selection;
    const { scrollTop } = byId("reader-body");
    byId("reader-title").replaceChildren(...this.title());
    byId("status").textContent = this.status();
    Object.assign(byId("to-card"), { hidden: !group, href: group ? `#group-${group.group}` : "#groups" });
    byId("reader-tools").replaceChildren(...this.tools());
    this.turnTo(stay ? clamp(Math.ceil(indices.length / PAGE_SIZE) - 1, 0, this.page) : 0);
    if (stay) byId("reader-body").scrollTop = scrollTop;
  }

  title() {
    const { group, subgroup, scope, words, filter, region } = this.selection;
    const parts = [];
    if (scope) parts.push(subgroup ? [...nameTag(group), " › ", element("bdi", {}, subgroup.name)] : nameTag(group));
    if (filter) parts.push([element("bdi", {}, filter)]);
    if (region) parts.push(["Region of the map"]);
    if (!parts.length) return [words.length ? "Search results" : `All ${this.collection.noun}s`];
    return parts.flatMap((part, at) => (at ? [" · ", ...part] : part));
  }

  status() {
    const { words, group, subgroup, indices, filter, region } = this.selection;
    const { noun, bySentence, units } = this.collection;
    const found = indices.length;
    if (!found) return `No ${noun} matches`;
    const records = bySentence ? new Set(indices.map((unit) => units.row[unit])).size : found;
    const within = bySentence ? ` in ${counted(records, "record")}` : "";
    if (words.length) return counted(found, `matching ${noun}`) + within;
    const order = group ? (found > 1 ? ", surest first" : "") : ", in input order";
    const size = group && !subgroup && !filter && !region ? group.size : 0;
    if (records < size) return `${bySentence ? `${counted(found, noun)} in ` : ""}${number(records)} of ${counted(size, bySentence ? "record" : noun)}${order}`;
    return counted(found, region ? "dot" : group || filter || bySentence ? noun : "row") + within + order;
  }

  // A whole group is merged; any narrower selection can be moved.
  tools() {
    const { editor } = this;
    const { group, subgroup, words, filter, region, indices } = this.selection;
    if (!(subgroup || words.length || filter || region)) return group ? groupTools(editor, group, "reader") : [];
    const units = indices.length > MOST_MOVED ? [] : indices.filter((unit) => editor.codebook.referable(unit));
    return units.length > 1 ? [moveTool(editor, units, "move-all", `Move these ${number(units.length)}…`)] : [];
  }

  turnTo(page) {
    const { indices } = this.selection;
    const start = page * PAGE_SIZE;
    if (page < 0 || (page > 0 && start >= indices.length)) return;
    this.page = page;
    const shown = indices.slice(start, start + PAGE_SIZE);
    const end = start + shown.length;
    byId("documents").replaceChildren(...shown.map((unit, at) => this.entry(unit, at)));
    byId("range").textContent = end ? `${number(start + 1)}–${number(end)} of ${number(indices.length)}` : "";
    setAvailable(byId("previous"), page > 0);
    setAvailable(byId("next"), end < indices.length);
    // Past the first page, the hits by group have been seen already.
    byId("reader-body").scrollTop = page ? byId("hits").offsetHeight : 0;
  }

  entry(unit, at) {
    const { editor, collection } = this;
    const { words, scope } = this.selection;
    const text = collection.textOf(unit);
    const body = text.trim()
      ? element("p", { dir: "auto" }, ...highlighted(passage(text, words, PASSAGE_LENGTH), words))
      : element("p", { className: "blank" }, "(no text)");
    const open = tool(`open-${at}`, collection.labelOf(unit), "", () => editor.record.open(...collection.placeOf(unit)));
    const trace = element("p", { className: "trace" }, open, ...remarksOn(editor, unit));
    if (!scope) trace.prepend(...nameTag(collection.groupOf(unit)), " · ");
    if (editor.codebook.referable(unit)) trace.append(" · ", moveTool(editor, [unit], `entry-${at}`));
    for (const button of trace.querySelectorAll("button")) button.className = "link";
    return element("li", {}, body, trace);
  }
}
