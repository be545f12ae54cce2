// The embedded records, and which of them a query and a scope pick out.
// A unit is what was grouped: a record or a sentence. Units and records are indices into their columns.

// The scope of the units without a group. The others are "" for all, "3", and "3.1" for a subgroup.
const SET_ASIDE = "aside";
const SURROGATE = /[\ud800-\udfff]/;

class Collection {
  constructor({ groups, documents, sentences, categories = [], table }) {
    Object.assign(this, { groups, categories, table, records: documents, bySentence: Boolean(sentences) });
    this.units = sentences ?? documents;
    this.noun = sentences ? "sentence" : table ? "record" : "document";
    this.recordOfRow = new Map(documents.row.map((row, record) => [row, record]));
    this.firstUnit = new Map();
    for (let unit = this.units.row.length - 1; unit >= 0; unit--) this.firstUnit.set(this.units.row[unit], unit);
    // Units that an edit has given to another group.
    this.moved = new Map();
  }

  recordOf(unit) {
    return this.bySentence ? this.recordOfRow.get(this.units.row[unit]) : unit;
  }

  unitsOf(row) {
    const found = [];
    for (let unit = this.firstUnit.get(row); unit !== undefined && this.units.row[unit] === row; unit++) found.push(unit);
    return found;
  }

  unitAt(row, sentence) {
    return this.unitsOf(row).find((unit) => !this.bySentence || this.units.sentence[unit] === sentence);
  }

  // Row and sentence, which outlast the page, as an index does not.
  placeOf(unit) {
    return this.bySentence ? [this.units.row[unit], this.units.sentence[unit]] : [this.units.row[unit]];
  }

  labelOf(unit) {
    const [row, sentence] = this.placeOf(unit);
    return `Row\u00a0${number(row)}${sentence ? `, sentence\u00a0${sentence}` : ""}`;
  }

  // As the run left it, and `groupOf` with the edits.
  originOf(unit) {
    return this.groups[this.units.group[unit] - 1];
  }

  groupOf(unit) {
    return (this.moved.get(unit) ?? this.originOf(unit))?.home;
  }

  // A sentence's record in three parts, of which it is the second. Its place counts code points.
  around(unit) {
    const whole = this.records.text?.[this.recordOf(unit)] ?? "";
    if (!this.bySentence) return ["", whole, ""];
    const [start, length] = [this.units.start[unit], this.units.length[unit]];
    if (start < 0) return [`${whole}\n`, this.units.text[unit], ""];
    const letters = SURROGATE.test(whole) ? [...whole] : whole;
    const parts = [letters.slice(0, start), letters.slice(start, start + length), letters.slice(start + length)];
    return letters === whole ? parts : parts.map((part) => part.join(""));
  }

  // Line breaks stay, so that a title stands apart; blank lines would waste a narrow list.
  textOf(unit) {
    const lines = this.around(unit)[1].split(/[\r\n]+/);
    return lines.filter((line) => line.trim()).join("\n");
  }

  // Made on first use, so that opening the page does not wait for them.
  get texts() {
    return (this.cachedTexts ??= this.units.row.map((_, unit) => this.around(unit)[1]));
  }

  // Equal texts always share a group, so they are moved together.
  withCopies(units) {
    if (this.table) return units;
    if (!this.byText) {
      this.byText = new Map();
      this.texts.forEach((text, unit) => (this.byText.get(text) ?? this.byText.set(text, []).get(text)).push(unit));
    }
    return [...new Set(units.map((unit) => this.texts[unit]))].flatMap((text) => this.byText.get(text));
  }

  // The records that each group has among the embedded ones, by `groupOf` or `originOf`.
  tally(groupOf) {
    const counts = new Map();
    const lastRow = new Map();
    this.units.row.forEach((row, unit) => {
      const group = groupOf.call(this, unit);
      if (lastRow.get(group) === row) return;
      lastRow.set(group, row);
      counts.set(group, (counts.get(group) ?? 0) + 1);
    });
    return counts;
  }

  search(words) {
    const all = [...this.units.row.keys()];
    if (!words.length) return all;
    this.folded ??= this.texts.map(fold);
    return all.filter((unit) => holdsAll(this.folded[unit], words));
  }

  // `level` is "" or "COLUMN.LEVEL", and `region` a set of units, if there is one.
  select(query, scope, level = "", region = undefined) {
    const { units } = this;
    const words = parseQuery(query);
    const [groupNumber, subgroupNumber] = scope.split(".").map(Number);
    const origin = this.groups[groupNumber - 1];
    const group = origin?.home;
    const subgroup = origin?.subgroups.find((part) => part.subgroup === subgroupNumber);
    const [column, code] = level.split(".").map(Number);
    const category = level ? this.categories.find((own) => own.column === column) : undefined;

    let indices = this.search(words);
    if (scope) indices = indices.filter((unit) => this.groupOf(unit) === group);
    if (subgroup) indices = indices.filter((unit) => this.originOf(unit) === origin && units.subgroup[unit] === subgroupNumber);
    if (category) indices = indices.filter((unit) => category.codes[this.recordOf(unit)] === code);
    if (region) indices = indices.filter((unit) => region.has(unit));
    // A sentence without a group says little, unless it is searched for.
    if (this.bySentence && !scope && !words.length) indices = indices.filter((unit) => this.groupOf(unit));
    if (group) indices.sort((a, b) => units.confidence[b] - units.confidence[a]);

    const counts = new Map();
    for (const unit of indices) {
      const owner = this.groupOf(unit);
      counts.set(owner, (counts.get(owner) ?? 0) + 1);
    }
    const filter = category && `${category.name}: ${category.levels[code]}`;
    const narrowed = Boolean(scope || words.length || category || region);
    return { words, scope, group, subgroup, filter, region, indices, counts, narrowed };
  }
}
