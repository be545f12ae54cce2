// Ties the controls to the reader and the map. The search box, the two lists and the region hold the state.

// Milliseconds without a keystroke before a search runs.
const TYPING_PAUSE = 120;
// Canvas pixels to a CSS pixel on paper, near 300 dots an inch.
const PRINT_DENSITY = 3;

class Explorer {
  constructor(editor, data) {
    Object.assign(this, { editor, collection: editor.collection });
    this.reader = new Reader(editor);
    this.map = new DocumentMap(this.collection, data);
    this.region = new Region(this.map, () => this.refresh());
    [this.query, this.scope, this.category] = ["query", "scope", "category"].map(byId);
  }

  start() {
    this.listGroups();
    this.listCategories();
    this.bindControls();
    this.bindLinks();
    bindGestures(this.map, this.region, (scope) => this.choose(scope));
    this.bindPrinting();
    this.editor.followers.push(() => {
      this.listGroups();
      this.map.regroup();
      this.refresh(true);
    });
    this.refresh();
    this.keepMapFitted();
  }

  // After an edit, the reader stays where it was.
  refresh(stay = false) {
    const selection = this.collection.select(this.query.value, this.scope.value, this.category.value, this.region.units);
    showHits(this.collection, selection, (scope, keep) => this.read(scope, keep));
    this.reader.show(selection, stay);
    this.map.show(selection);
    setAvailable(byId("clear"), selection.narrowed || Boolean(this.query.value));
  }

  // Unless the other conditions are kept, `level` is the only one.
  choose(scope, keep = true, level = "") {
    if (!keep) {
      this.query.value = "";
      this.category.value = level;
      this.region.clear();
    }
    this.setScope(scope);
    this.refresh();
  }

  // A group that was merged stands for the one that it joined.
  setScope(scope) {
    const home = this.collection.groups[Number(scope) - 1]?.home;
    this.scope.value = home ? String(home.group) : scope;
    if (this.scope.selectedIndex < 0) this.scope.value = "";
  }

  // Choose, and take the keyboard's focus to the documents.
  read(...choice) {
    this.choose(...choice);
    byId("reader-title").focus({ preventScroll: true });
  }

  listGroups() {
    const { scope, collection } = this;
    const chosen = scope.value;
    scope.length = this.fixedOptions ??= scope.length;
    for (const home of collection.groups.filter((group) => group.home === group)) {
      scope.add(new Option(`${home.group}. \u2068${home.name}\u2069${home.discarded ? " (discarded)" : ""}`, home.group));
      for (const { group, subgroups } of collection.groups.filter((own) => own.home === home)) {
        for (const part of subgroups) scope.add(new Option(`\u2003› ${part.name}`, `${group}.${part.subgroup}`));
      }
    }
    this.setScope(chosen);
  }

  listCategories() {
    for (const { column, name, levels } of this.collection.categories) {
      const options = levels.map((level, at) => new Option(`\u2068${name}\u2069: \u2068${level}\u2069`, `${column}.${at}`));
      this.category.append(element("optgroup", { label: name }, ...options));
    }
    this.category.hidden = !this.collection.categories.length;
  }

  bindControls() {
    let timer;
    this.query.oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.refresh(), TYPING_PAUSE);
    };
    this.scope.onchange = this.category.onchange = () => this.refresh();
    byId("clear").onclick = () => this.choose("", false);
    byId("save-map").onclick = () => saveCanvas(this.map.picture(), "map.png");
  }

  // The buttons elsewhere in the page that lead here, and the way back to the one that was pressed.
  bindLinks() {
    const back = byId("back");
    document.addEventListener("click", ({ target }) => {
      const button = target.closest("[data-read], button[data-column]");
      if (!button) return;
      const { read, group, column, level } = button.dataset;
      this.read(read ?? group ?? "", false, level === undefined ? "" : `${column}.${level}`);
      this.map.reset();
      byId("explore").scrollIntoView();
      byId("reader").scrollIntoView({ block: "nearest" });
      back.hidden = false;
      back.onclick = () => {
        back.hidden = true;
        button.focus({ preventScroll: true });
        button.scrollIntoView({ block: "center" });
      };
    });
  }

  // Paper cannot be searched, so it gets the whole map.
  bindPrinting() {
    let view;
    window.onbeforeprint = () => {
      view = { ...this.map.view };
      this.map.reset();
      this.map.show(this.collection.select("", ""));
    };
    window.onafterprint = () => {
      this.map.view = view;
      this.map.show(this.reader.selection);
    };
  }

  keepMapFitted() {
    const paper = matchMedia("print");
    const fit = () => this.map.resize(paper.matches ? PRINT_DENSITY : window.devicePixelRatio);
    paper.addEventListener("change", fit);
    new ResizeObserver(fit).observe(this.map.frame);
    // Zooming the browser changes the density of pixels, and may leave the frame's size alone.
    window.onresize = fit;
  }
}
