// Makes the edits, lists those that are pending, and has the rest of the page follow them.

class Editor {
  constructor(data) {
    this.data = data;
    this.collection = new Collection(data);
    this.codebook = new Codebook(this.collection, data);
    // A report without records could not replay the moves of the full one, and must not erase them.
    this.history = new EditHistory(this.codebook, `gemsift:${data.guide?.model_id}${data.records ? "" : ":shared"}`);
    this.record = new RecordView(this);
    this.marks = new Marks(this, data);
    // Called after every change.
    this.followers = [];
    this.bind();
  }

  bind() {
    byId("undo").onclick = () => this.history.done.length && this.changed(this.history.undo());
    byId("redo").onclick = () => this.history.undone.length && this.changed(this.history.redo());
    byId("download").onclick = () => this.download();
    byId("edits-toggle").onclick = () => this.unfold(byId("edits-body").hidden);
    addEventListener("keydown", (event) => {
      const action = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[event.key?.toLowerCase()];
      if (!action || !(event.ctrlKey || event.metaKey) || event.altKey || event.target.closest("input, #ask")) return;
      event.preventDefault();
      byId(action).onclick();
    });
    // The same report in another tab.
    addEventListener("storage", (event) => {
      if (event.key !== this.history.key) return;
      this.history.load();
      this.changed("");
    });
    // Whatever takes the focus must not come to rest behind the list.
    new ResizeObserver(() => {
      document.querySelector("main").style.setProperty("--covered", `${byId("edits").offsetHeight + 8}px`);
    }).observe(byId("edits"));
  }

  // Returns why the edit was refused, if it was. `accepted` runs before the page is drawn again.
  make(edit, accepted = () => {}) {
    try {
      const sentence = this.history.add(edit);
      accepted();
      this.changed(sentence);
    } catch (fault) {
      if (fault instanceof Refusal) return fault.message;
      throw fault;
    }
    return undefined;
  }

  changed(sentence) {
    const focused = document.activeElement;
    byId("next-step").hidden = true;
    this.draw();
    for (const follow of this.followers) follow();
    keepFocus(focused);
    if (sentence) announce(`${sentence}. ${counted(this.history.done.length, "pending edit")}.`);
  }

  draw() {
    const { done, undone, sentences, kept } = this.history;
    this.marks.draw();
    if (this.record.dialog.open) this.record.draw();
    document.body.classList.toggle("edited", done.length > 0);
    byId("edits").hidden = !done.length && !undone.length;
    byId("edits-toggle").textContent = counted(done.length, "pending edit");
    byId("unsaved").hidden = kept;
    setAvailable(byId("undo"), done.length > 0);
    setAvailable(byId("redo"), undone.length > 0);
    const list = byId("edit-list");
    list.replaceChildren(...sentences.map((sentence) => element("li", {}, sentence)));
    list.hidden = !done.length;
    list.scrollTop = list.scrollHeight;
  }

  unfold(open) {
    byId("edits-body").hidden = !open;
    byId("edits-toggle").setAttribute("aria-expanded", String(open));
  }

  download() {
    downloadGuide(this.codebook, this.data.preamble);
    byId("command").textContent = rerunCommand(this.data);
    byId("next-step").hidden = false;
    this.unfold(true);
    announce(`Downloaded ${GUIDE_FILE}. ${byId("next-step").textContent}`);
  }
}
