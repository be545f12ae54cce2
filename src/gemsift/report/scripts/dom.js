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

// A group's dot and name. No group stands for the rows set aside.
function nameTag(group, words = []) {
  const name = group ? highlighted(group.name, words) : ["Set aside"];
  return [colored(element("i", { className: "dot" }), group), element("bdi", {}, ...name)];
}

// Unlike `disabled`, this leaves the keyboard's focus where it is.
function setAvailable(button, available) {
  button.setAttribute("aria-disabled", String(!available));
}
