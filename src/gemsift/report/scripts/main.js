// Ties the controls to the reader and the map. The search box and the scope list hold the state.

// Milliseconds without a keystroke before a search runs.
const TYPING_PAUSE = 120;
// Canvas pixels to a CSS pixel on paper, near 300 dots an inch.
const PRINT_DENSITY = 3;

const data = JSON.parse(byId("data").textContent);
const collection = new Collection(data);
const reader = new Reader(collection);
const documentMap = new DocumentMap(collection, data);
const queryBox = byId("query");
const scopeList = byId("scope");

function refresh() {
  const selection = collection.select(queryBox.value, scopeList.value);
  showHits(collection, selection, read);
  reader.show(selection);
  documentMap.show(selection);
  setAvailable(byId("clear"), Boolean(queryBox.value || scopeList.value));
}

function choose(scope, keepQuery = true) {
  if (!keepQuery) queryBox.value = "";
  scopeList.value = scope;
  refresh();
}

// Choose, and take the keyboard's focus to the documents.
function read(scope, keepQuery) {
  choose(scope, keepQuery);
  byId("reader-title").focus({ preventScroll: true });
}

function bindControls() {
  for (const { group, name, subgroups } of collection.groups) {
    scopeList.add(new Option(`${group}. ${name}`, group));
    for (const part of subgroups) scopeList.add(new Option(`\u2003› ${part.name}`, `${group}.${part.subgroup}`));
  }
  let timer;
  queryBox.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, TYPING_PAUSE);
  };
  scopeList.onchange = refresh;
  byId("clear").onclick = () => choose("", false);
  for (const button of document.querySelectorAll("[data-read]")) {
    button.onclick = () => {
      read(button.dataset.read, false);
      documentMap.reset();
      byId("explore").scrollIntoView();
      byId("reader").scrollIntoView({ block: "nearest" });
    };
  }
}

// Paper cannot be searched, so it gets the whole map.
function bindPrinting() {
  let view;
  window.onbeforeprint = () => {
    view = { ...documentMap.view };
    documentMap.reset();
    documentMap.show(collection.select("", ""));
  };
  window.onafterprint = () => {
    documentMap.view = view;
    documentMap.show(reader.selection);
  };
}

function keepMapFitted() {
  const paper = matchMedia("print");
  const fit = () => documentMap.resize(paper.matches ? PRINT_DENSITY : window.devicePixelRatio);
  paper.addEventListener("change", fit);
  new ResizeObserver(fit).observe(documentMap.frame);
  // Zooming the browser changes the density of pixels, and may leave the frame's size alone.
  window.onresize = fit;
}

bindControls();
bindGestures(documentMap, choose);
bindPrinting();
refresh();
keepMapFitted();
