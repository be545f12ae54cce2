// Finding words in text of any script, whatever their case and accents.

// Only marks that writers may leave out: European accents, and Hebrew and Arabic vowel points.
// The vowel signs of Hindi or Thai, and the voicing marks of kana, make different words.
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u00ad]/g;
// Letters that Unicode does not take apart.
const PLAIN_LETTERS = { ß: "ss", ς: "σ", ı: "i", ø: "o", ł: "l", đ: "d", æ: "ae", œ: "oe", "’": "'" };
const SPECIAL_LETTERS = new RegExp(`[${Object.keys(PLAIN_LETTERS).join("")}]`, "g");
// A character with everything that can combine with it, which therefore folds as one.
const CLUSTER = /[^][\p{M}\u1160-\u11ff\uff9e\uff9f]*/gu;
const PRINTABLE_ASCII = /^[ -~]*$/;
// Characters shown before a match that lies deep in a document.
const LEAD_IN = 60;

function fold(text) {
  if (PRINTABLE_ASCII.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(OPTIONAL_MARKS, "")
    .replace(SPECIAL_LETTERS, (letter) => PLAIN_LETTERS[letter])
    .replace(/[\t\n\r]/g, " ")
    .normalize("NFC");
}

// The folded words of a query; a phrase in double quotes is one word.
function parseQuery(query) {
  const parts = fold(query).replace(/[“”]/g, '"').matchAll(/"([^"]*)"|[^\s"]+/g);
  return [...parts].map((part) => part[1] ?? part[0]).filter((word) => word.trim());
}

const holdsAll = (folded, words) => words.every((word) => folded.includes(word));

// Sorted [start, end) pairs in the original text, which folding may lengthen or shorten.
function matchRanges(text, words) {
  if (!words.length) return [];
  const starts = [];
  const ends = [];
  let folded = "";
  for (const { 0: cluster, index } of text.matchAll(CLUSTER)) {
    folded += fold(cluster);
    while (starts.length < folded.length) {
      starts.push(index);
      ends.push(index + cluster.length);
    }
  }
  const ranges = [];
  for (const word of words) {
    for (let at = folded.indexOf(word); at >= 0; at = folded.indexOf(word, at + word.length)) {
      ranges.push([starts[at], ends[at + word.length - 1]]);
    }
  }
  return ranges.sort((a, b) => a[0] - b[0]);
}

// The text as strings and <mark> elements.
function highlighted(text, words) {
  const nodes = [];
  let done = 0;
  for (const [start, end] of matchRanges(text, words)) {
    if (end <= done) continue;
    const from = Math.max(start, done);
    nodes.push(text.slice(done, from), element("mark", {}, text.slice(from, end)));
    done = end;
  }
  return [...nodes, text.slice(done)];
}

// About `length` characters: the opening, or the stretch around a first match that lies later.
function passage(text, words, length) {
  if (text.length <= length) return text;
  const [first, last] = matchRanges(text, words)[0] ?? [0, 0];
  const start = last > length - LEAD_IN ? Math.max(0, first - LEAD_IN) : 0;
  const end = start + length;
  let shown = text.slice(start, end);
  // Drop a broken word at either cut, or at least half of a surrogate pair.
  if (start) shown = `…${shown.replace(/^\S{0,15}\s+|^[\udc00-\udfff]/, "")}`;
  if (end < text.length) shown = `${shown.replace(/\s+\S{0,15}$|[\ud800-\udbff]$/, "")}…`;
  return shown;
}
