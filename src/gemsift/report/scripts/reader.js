// The paged list of the selected documents.

const PAGE_SIZE = 20;
// About five lines of the list: enough to judge a document by.
const PASSAGE_LENGTH = 260;

class Reader {
  constructor(collection) {
    this.collection = collection;
    byId("previous").onclick = () => this.turnTo(this.page - 1);
    byId("next").onclick = () => this.turnTo(this.page + 1);
  }

  show(selection) {
    this.selection = selection;
    const { group, subgroup, scope, words } = selection;
    const title = scope ? nameTag(group) : [words.length ? "Search results" : "All documents"];
    if (subgroup) title.push(" › ", element("bdi", {}, subgroup.name));
    byId("reader-title").replaceChildren(...title);
    byId("status").textContent = this.status();
    Object.assign(byId("to-card"), { hidden: !group, href: group ? `#group-${group.group}` : "#groups" });
    this.turnTo(0);
  }

  status() {
    const { words, group, subgroup, indices } = this.selection;
    const found = indices.length;
    if (words.length) return found ? counted(found, "matching document") : "No document matches";
    if (!group) return `${counted(found, "row")}, in input order`;
    const { size } = subgroup ?? group;
    const total = counted(size, "document");
    return `${found < size ? `${number(found)} of ${total}` : total}${found > 1 ? ", surest first" : ""}`;
  }

  turnTo(page) {
    const { indices } = this.selection;
    const start = page * PAGE_SIZE;
    if (page < 0 || (page > 0 && start >= indices.length)) return;
    this.page = page;
    const shown = indices.slice(start, start + PAGE_SIZE);
    const end = start + shown.length;
    byId("documents").replaceChildren(...shown.map((index) => this.entry(index)));
    byId("range").textContent = end ? `${number(start + 1)}–${number(end)} of ${number(indices.length)}` : "";
    setAvailable(byId("previous"), page > 0);
    setAvailable(byId("next"), end < indices.length);
    // Past the first page, the hits by group have been seen already.
    byId("reader-body").scrollTop = page ? byId("hits").offsetHeight : 0;
  }

  entry(index) {
    const { words, scope } = this.selection;
    const text = this.collection.textOf(index);
    const short = passage(text, words, PASSAGE_LENGTH);
    const body = text.trim()
      ? element("p", { dir: "auto" }, ...highlighted(short, words))
      : element("p", { className: "blank" }, "(no text)");
    const trace = traceOf(this.collection, index, !scope);
    if (short !== text) {
      const toggle = element("button", { className: "link" }, "Show more");
      let whole = false;
      toggle.onclick = () => {
        whole = !whole;
        body.replaceChildren(...highlighted(whole ? text : short, words));
        toggle.textContent = whole ? "Show less" : "Show more";
      };
      trace.append(" · ", toggle);
    }
    return element("li", {}, body, trace);
  }
}

// The line under a document: its group, its row, and its confidence or why it was set aside.
function traceOf(collection, index, named) {
  const { row, confidence, note } = collection.columns;
  const trace = element("p", { className: "trace" });
  if (named) trace.append(...nameTag(collection.groupOf(index)), " · ");
  trace.append(`Row\u00a0${number(row[index])}`);
  if (note[index]) trace.append(" · ", element("bdi", {}, note[index]));
  else if (confidence[index] !== null) trace.append(` · confidence\u00a0${confidence[index]}%`);
  return trace;
}
