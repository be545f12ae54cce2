// Building elements. Strings become text nodes, so a user's text is never read as markup.

const byId = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en-US");
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function colored(made, group) {
  if (group) made.style.setProperty("--color", group.color);
  return made;
}

// Which of the five shapes a group's dots have.
const shapeOf = (group) => (group.group - 1) % 5;

function dotOf(group) {
  return colored(element("i", { className: group ? `dot shape-${shapeOf(group)}` : "dot" }), group);
}

// A group's dot and name. No group stands for the rows set aside.
function nameTag(group, words = []) {
  const name = group ? highlighted(group.name, words) : ["Set aside"];
  return [dotOf(group), element("bdi", {}, ...name)];
}

// Unlike `disabled`, this leaves the keyboard's focus where it is.
function setAvailable(button, available) {
  button.setAttribute("aria-disabled", String(!available));
}

// Says it to a screen reader. An open dialog silences the rest of the page, so it has a voice of its own.
function announce(sentence) {
  (document.querySelector("#record[open] [role=status]") ?? byId("announcer")).textContent = sentence;
}

// Gives the focus to whatever has taken the place of an element that was drawn again.
function keepFocus(former) {
  if (!former || former.isConnected) return;
  const heir = document.querySelector(`[data-focus="${former.dataset.focus}"]`) ?? byId("reader-title");
  heir?.focus({ preventScroll: true });
}
