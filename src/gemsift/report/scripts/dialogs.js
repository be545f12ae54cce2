// The questions that an edit asks, and the buttons that ask them.

// More than this are better moved by keywords, and would swell the guide.
const MOST_MOVED = 2000;

// `edit` makes the edit from the field's value. A refusal keeps the question open.
function ask(editor, { title, label, field, hint, accept, edit }) {
  const dialog = byId("ask");
  byId("ask-title").textContent = title;
  byId("ask-field").replaceChildren(label, field);
  byId("ask-hint").textContent = hint;
  byId("ask-fault").textContent = "";
  byId("ask-accept").textContent = accept;
  byId("ask-cancel").onclick = () => dialog.close();
  dialog.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    const fault = editor.make(edit(field.value), () => dialog.close());
    if (fault) byId("ask-fault").textContent = fault;
  };
  // Enter submits a text box by itself, but not a list.
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || !field.options) return;
    event.preventDefault();
    byId("ask-accept").click();
  };
  dialog.showModal();
  field.select?.();
}

function groupList(groups) {
  const options = groups.map((own) => new Option(`${own.group}. \u2068${own.name}\u2069 (${number(own.size)})`, own.group));
  const list = element("select", { size: clamp(groups.length, 2, 10) }, ...options);
  list.selectedIndex = 0;
  return list;
}

function askName(editor, group) {
  ask(editor, {
    title: `Rename ${quotedName(group)}`,
    label: "New name",
    field: element("input", { value: group.name, dir: "auto", maxLength: 200, autocomplete: "off" }),
    hint: "",
    accept: "Rename",
    edit: (name) => ({ action: "rename", group: group.group, name }),
  });
}

function askMerge(editor, group) {
  ask(editor, {
    title: `Merge ${quotedName(group)}`,
    label: "Into",
    field: groupList(editor.codebook.standing.filter((own) => own !== group)),
    hint: "The one that you choose keeps its name.",
    accept: "Merge",
    edit: (into) => ({ action: "merge", group: group.group, into: Number(into) }),
  });
}

function askSplit(editor, group) {
  ask(editor, {
    title: `Split ${quotedName(group)}`,
    label: "Number of parts",
    field: element("input", { type: "number", min: 1, max: MOST_PARTS, value: group.parts || 2, required: true }),
    hint: `The parts are found and named when you run gemsift again.${group.parts ? " Give 1 to keep it whole." : ""}`,
    accept: "Split",
    edit: (parts) => ({ action: "split", group: group.group, parts: Number(parts) }),
  });
}

function moveTargets({ collection, codebook }, units) {
  return codebook.standing.filter((own) => units.some((unit) => collection.groupOf(unit) !== own));
}

function askMove(editor, units) {
  const { collection, codebook } = editor;
  ask(editor, {
    title: `Move ${units.length > 1 ? counted(units.length, collection.noun) : codebook.describe(units[0])}`,
    label: "To",
    field: groupList(moveTargets(editor, units)),
    hint: "Exact copies go too. Similar ones stay where they are.",
    accept: "Move",
    edit: (into) => ({ action: "move", places: units.map((unit) => collection.placeOf(unit)), into: Number(into) }),
  });
}

// `key` finds the button that takes this one's place, and the focus, when the page is drawn again.
function tool(key, text, about, action, available = true) {
  const button = element("button", { className: "button", onclick: () => available && action() }, text);
  button.dataset.focus = key;
  button.setAttribute("aria-label", `${text.replace("…", "")} ${about}`.trim());
  setAvailable(button, available);
  return button;
}

function groupTools(editor, group, place) {
  if (!editor.codebook.given) return [];
  const whole = group.home === group;
  const stands = whole && !group.discarded;
  const others = stands && editor.codebook.standing.length > 1;
  const toggle = () => editor.make({ action: group.discarded ? "restore" : "discard", group: group.group });
  return [
    tool(`${place}-rename`, "Rename…", group.name, () => askName(editor, group), stands),
    tool(`${place}-merge`, "Merge…", group.name, () => askMerge(editor, group), others),
    tool(`${place}-split`, "Split…", group.name, () => askSplit(editor, group), stands),
    tool(`${place}-discard`, group.discarded ? "Restore" : "Discard", group.name, toggle, others || group.discarded),
  ];
}

function moveTool(editor, units, key, text = "Move…") {
  const about = units.length === 1 && text === "Move…" ? editor.codebook.describe(units[0]) : "";
  return tool(key, text, about, () => askMove(editor, units), moveTargets(editor, units).length > 0);
}

function unitTools(editor, unit) {
  const { codebook, collection } = editor;
  if (!codebook.movable(unit)) return [];
  if (!codebook.referable(unit)) return ["Its id is missing or shared, so a guide cannot refer to it."];
  const group = collection.groupOf(unit);
  const mark = (field, on, off) => {
    const held = codebook.holds(unit, field);
    const edit = { action: held ? "release" : field, place: collection.placeOf(unit) };
    const available = held || Boolean(group && !group.discarded);
    return tool(`${field}-${unit}`, held ? off : on, codebook.describe(unit), () => editor.make(edit), available);
  };
  return [moveTool(editor, [unit], `move-${unit}`), mark("pin", "Pin", "Unpin"), mark("ban", "Ban", "Allow")];
}
