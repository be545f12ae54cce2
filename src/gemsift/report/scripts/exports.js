// Takes things out of the page: charts as images, tables as text. Also the keys that move within a table.

// Charts that are saved whole. One inside another goes with it.
const EXPORT_CHARTS = ".matrix, .strip, .chart, .trend, .blocks, .network, ol.ranking, table.drawn";
// In CSS pixels, but for the density. Browsers refuse a canvas whose side is much longer.
const EXPORT_MARGIN = 24, EXPORT_LINE = 24, EXPORT_DENSITY = 2, EXPORT_LONGEST = 16000;
// What a spreadsheet would run, unless it is a number or a dash for "none".
const FORMULA_START = /^[=+\-@＝＋－＠]/;
const PLAIN_NUMBER = /^([+-]?[$€£]?(0|[1-9][\d,]{0,18})(\.\d+)?%?|[+-]+)$/;

function saveBlob(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function saveCanvas(canvas, name) {
  saveBlob(await new Promise((resolve) => canvas.toBlob(resolve, "image/png")), name);
}

// The headings above a chart, the widest first.
function chartHeadings(chart) {
  const found = [];
  for (let box = chart.parentElement; box && box.tagName !== "MAIN"; box = box.parentElement) {
    const heading = box.querySelector(":scope > :is(h2, h3, h4), :scope > .heading > h2");
    if (heading) found.unshift(heading.textContent.trim());
  }
  return found;
}

// The browser draws a copy under the page's own styles, inside empty copies of its ancestors.
async function partImage(part) {
  const scrolled = [...part.querySelectorAll(".sideways")].map((box) => box.scrollWidth);
  const width = Math.ceil(Math.max(part.getBoundingClientRect().width, ...scrolled));
  const tools = part.matches(".chart") ? (part.querySelector(".exports")?.offsetHeight ?? 0) - 4 : 0;
  const height = Math.ceil(part.getBoundingClientRect().height - Math.max(tools, 0));
  let copy = part.cloneNode(true);
  for (const extra of copy.querySelectorAll(".exports")) extra.remove();
  copy.style.cssText += `;position:absolute;left:${EXPORT_MARGIN}px;top:8px;margin:0;max-width:none;width:${width}px`;
  for (let box = part.parentElement; box !== document.documentElement; box = box.parentElement) {
    const shell = box.cloneNode(false);
    shell.style.display = "contents";
    // Without a summary, a fold would draw one of its own.
    if (shell.matches("details")) shell.append(Object.assign(document.createElement("summary"), { hidden: true }));
    shell.append(copy);
    copy = shell;
  }
  copy.prepend(...[...document.querySelectorAll("head > style")].map((style) => style.cloneNode(true)));
  // As wide as the window, so that the same rules for narrow screens apply.
  const frame = { width: width + 2 * EXPORT_MARGIN, height: height + 16 };
  const content = new XMLSerializer().serializeToString(copy).replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g, "");
  const size = `width="${Math.max(innerWidth, frame.width)}" height="${frame.height}"`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${size}><foreignObject ${size}>${content}</foreignObject></svg>`;
  const image = new Image();
  image.src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
  await image.decode();
  return { image, ...frame };
}

function wrappedLines(pen, text, width) {
  const lines = [""];
  for (const word of text.split(/(?<=\s)/)) {
    if (lines.at(-1) && pen.measureText(lines.at(-1) + word).width > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

// A chart with what is needed to read it: its column headings, or its key.
function chartParts(chart) {
  const section = chart.closest("section");
  if (chart.matches(".ranking")) return [section.querySelector(".columns"), chart];
  if (chart.matches(".drawn")) return [chart, chart.closest("details").querySelector(".reading")];
  return [chart, section.querySelector(".legend")];
}

async function saveChart(chart) {
  const parts = await Promise.all(chartParts(chart).filter((part) => part?.offsetHeight !== 0 && part).map(partImage));
  const canvas = document.createElement("canvas");
  const pen = canvas.getContext("2d");
  const width = Math.max(...parts.map((part) => part.width));
  const headings = chartHeadings(chart);
  const font = (pen.font = "600 17px system-ui, sans-serif");
  const lines = wrappedLines(pen, headings.join(" · "), width - 2 * EXPORT_MARGIN);
  let top = EXPORT_MARGIN + lines.length * EXPORT_LINE;
  const height = parts.reduce((sum, part) => sum + part.height, top + EXPORT_MARGIN + 8);
  const density = Math.min(EXPORT_DENSITY, EXPORT_LONGEST / Math.max(width, height));
  Object.assign(canvas, { width: width * density, height: height * density });
  pen.scale(density, density);
  Object.assign(pen, { fillStyle: "#fbfbf9" }).fillRect(0, 0, width, height);
  Object.assign(pen, { fillStyle: "#1c232d", font, textBaseline: "top" });
  lines.forEach((line, at) => pen.fillText(line, EXPORT_MARGIN, EXPORT_MARGIN + at * EXPORT_LINE, width - 2 * EXPORT_MARGIN));
  for (const part of parts) {
    pen.drawImage(part.image, 0, top);
    top += part.height;
  }
  Object.assign(pen, { fillStyle: "#66707d", font: "11px system-ui, sans-serif" });
  const condition = document.querySelector("#findings .condition");
  pen.fillText(document.title + (condition ? `, where ${condition.textContent}` : ""), EXPORT_MARGIN, top + 2, width - 2 * EXPORT_MARGIN);
  const own = chart.querySelector(":scope > figcaption b, :scope > h4, :scope > .y-label");
  const words = `${headings.at(-1)} ${own?.textContent ?? ""}`.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["chart"];
  await saveCanvas(canvas, `${words.join("-").slice(0, 80)}.png`);
}

// Small print follows in brackets, so that it does not run into the figure above it.
function copiedText(cell) {
  const copy = cell.cloneNode(true);
  for (const extra of copy.querySelectorAll("small")) extra.replaceWith(extra.textContent && ` (${extra.textContent})`);
  const text = copy.textContent.replace(/\s+/g, " ").trim().replace(/^−(?=[\d.,]+%?$)/, "-");
  return FORMULA_START.test(text) && !PLAIN_NUMBER.test(text) ? `'${text}` : text;
}

function tableForms(table) {
  const copy = document.createElement("table");
  const lines = [...table.rows].map((row) => {
    const made = copy.insertRow();
    for (const cell of row.cells) {
      if (cell.matches(".span")) continue;
      const own = made.appendChild(document.createElement(cell.tagName));
      own.textContent = copiedText(cell);
      // Excel would otherwise read 00123 as a number, and 1-2 as a date.
      if (!PLAIN_NUMBER.test(own.textContent)) own.setAttribute("style", "mso-number-format:'\\@'");
      for (let more = 1; more < cell.colSpan; more++) made.insertCell();
    }
    const quoted = (text) => (text.startsWith('"') ? `"${text.replaceAll('"', '""')}"` : text);
    return [...made.cells].map((cell) => quoted(cell.textContent)).join("\t");
  });
  return { "text/plain": lines.join("\n"), "text/html": copy.outerHTML };
}

async function copyTable(table) {
  const forms = Object.entries(tableForms(table));
  try {
    const blobs = forms.map(([type, text]) => [type, new Blob([text], { type })]);
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(blobs))]);
  } catch (error) {
    // A page served without HTTPS has only the older way.
    const fill = (event) => {
      for (const [type, text] of forms) event.clipboardData.setData(type, text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    if (!copied) throw error;
  }
}

function exportButton(label, done, action) {
  const button = Object.assign(document.createElement("button"), { textContent: label, ariaLive: "polite" });
  button.onclick = async () => {
    button.textContent = await action().then(() => done, () => "The browser refused");
    setTimeout(() => (button.textContent = label), 2000);
  };
  return button;
}

function addExports(target) {
  const bar = Object.assign(document.createElement("div"), { className: "exports" });
  if (target.matches(EXPORT_CHARTS)) bar.append(exportButton("Save image", "Saved", () => saveChart(target)));
  if (target.matches("table")) bar.append(exportButton("Copy table", "Copied", () => copyTable(target)));
  if (target.matches(".chart, .trend")) return target.append(bar);
  if (target.parentElement.matches(".pairs")) {
    // In a grid, the two must share a cell.
    const pair = document.createElement("div");
    target.replaceWith(pair);
    pair.append(target);
  }
  if (target.matches(".crossed, .sizes")) {
    bar.style.cssText = target.style.cssText;
    bar.classList.add(target.matches(".sizes") ? "under-sizes" : "under-crossed");
  }
  (target.closest(".scroll, .sheet") ?? target).after(bar);
}

// A table is one stop of the Tab key. Arrows move among its buttons and links.
function bindTableKeys(sheet) {
  const steps = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
  sheet.onkeydown = (event) => {
    const step = steps[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    const cell = event.target.closest("th, td");
    // Without buttons, the arrows keep scrolling the table sideways.
    if (!sheet.querySelector("button") && step[1]) return;
    event.preventDefault();
    if (!cell) return sheet.querySelector("button, a")?.focus();
    const { rows } = sheet.querySelector("table");
    for (let row = cell.parentElement.rowIndex, at = cell.cellIndex, next; (next = rows[(row += step[0])]?.cells[(at += step[1])]); ) {
      const control = next.querySelector("button, a");
      if (control) return control.focus();
    }
  };
}

function setUpExports() {
  for (const target of document.querySelectorAll(`main :is(${EXPORT_CHARTS}, table)`)) {
    if (!target.parentElement.closest(EXPORT_CHARTS)) addExports(target);
  }
  for (const sheet of document.querySelectorAll(".sheet")) bindTableKeys(sheet);
}
