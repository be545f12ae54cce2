// A guide as the text of its file, and the command that follows it.

const GUIDE_FILE = "guide.toml";
const ROW_FIELDS = ["rows", "move", "pin", "ban"];
const PLAIN_ROW = /^[1-9]\d{0,14}$/;

// TOML's escapes are JSON's, but it also forbids the delete character and half a surrogate pair.
const tomlString = (text) => JSON.stringify(text.replace(/\p{Cs}/gu, "\ufffd")).replaceAll("\x7f", "\\u007f");

function tomlValue(value, rows) {
  if (Array.isArray(value)) return `[${value.map((item) => tomlValue(item, rows)).join(", ")}]`;
  return typeof value !== "string" || (rows && PLAIN_ROW.test(value)) ? String(value) : tomlString(value);
}

function tomlLines(table) {
  const fields = Object.entries(table).filter(([, value]) => !Array.isArray(value) || value.length);
  return fields.map(([name, value]) => `${name} = ${tomlValue(value, ROW_FIELDS.includes(name))}\n`).join("");
}

function guideText({ group: entries, values = {}, ...top }, groups, preamble) {
  const blocks = [preamble + tomlLines(top)];
  entries.forEach((entry, at) => {
    const remark = groups[at] && `Group ${at + 1}: ${groups[at].terms.slice(0, 10).join(", ")}`;
    blocks.push(`${remark ? `# ${tomlString(remark).slice(1, -1)}\n` : ""}[[group]]\n${tomlLines(entry)}`);
  });
  for (const [column, merges] of Object.entries(values)) {
    const lines = Object.entries(merges).map(([name, old]) => `${tomlString(name)} = ${tomlValue(old)}\n`);
    blocks.push(`[values.${tomlString(column)}]\n${lines.join("")}`);
  }
  return blocks.join("\n");
}

// The folder that the page was opened from, if it is a file.
function pageFolder() {
  if (location.protocol !== "file:") return undefined;
  try {
    const path = decodeURIComponent(location.pathname.replace(/\/[^/]*$/, ""));
    return location.host ? `//${location.host}${path}` : path.replace(/^\/(?=[A-Za-z]:)/, "");
  } catch {
    // Its name is not UTF-8, which a guide cannot hold.
    return undefined;
  }
}

// A download lands far from the model, so the guide says where that is.
function downloadGuide(codebook, preamble) {
  const guide = codebook.guide();
  const folder = pageFolder();
  if (folder !== undefined) guide.model = `${folder}/${guide.model}`;
  saveBlob(new Blob([guideText(guide, codebook.groups, preamble)], { type: "application/toml" }), GUIDE_FILE);
}

// Double quotes suit every shell, but do not tame these characters in all of them.
function shellWord(word, standIn) {
  if (/["$`\\!%\p{Cc}]|^-/u.test(word)) return standIn;
  return /^[\p{L}\p{N}_./:-]+$/u.test(word) ? word : `"${word}"`;
}

function rerunCommand({ run, guide }) {
  const folder = pageFolder();
  const input = /\.\w+$/.test(run.source) ? shellWord(run.source, "INPUT") : "INPUT";
  const id = guide.id ? ` --id ${shellWord(guide.id, "COLUMN")}` : "";
  return `gemsift cluster ${input}${id} --guide ~/Downloads/${GUIDE_FILE} -o ${folder ? shellWord(folder, "FOLDER") : "FOLDER"}`;
}
