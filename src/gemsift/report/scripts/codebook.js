// What the edits make of the groups and of the guide. Every change replays them all from the start.

const MOST_PARTS = 100;
const DISCARDED_COLOR = "#b9bcc0";
// Of the units without a group, only these can be given one.
const MOVABLE_NOTE = /fits no theme|discarded/;

// Equal for the names that gemsift takes to be one.
const nameKey = (name) => name.normalize("NFKC").toUpperCase().toLowerCase().trim().replace(/\s+/g, " ");
const quotedName = (group) => `“\u2068${group.name}\u2069”`;

// An edit that cannot be made, with the reason in words.
class Refusal extends Error {}

class Codebook {
  constructor(collection, data) {
    Object.assign(this, { collection, given: data.guide, groups: collection.groups });
    this.overlapping = data.run.unit === "sentence";
    for (const group of this.groups) group.given = { name: group.name, size: group.size, color: group.color };
    this.reset();
  }

  reset() {
    for (const group of this.groups) Object.assign(group, group.given, { home: group, discarded: false, parts: 0, rough: false });
    this.collection.moved.clear();
    this.entries = structuredClone(this.given?.group ?? []);
    // For each list of references, the entry that holds each one. Other fields stay in `entries`.
    this.lists = {};
    for (const field of ["move", "pin", "ban"]) {
      this.lists[field] = new Map(this.entries.flatMap((entry) => (entry[field] ?? []).map((own) => [own, entry])));
    }
  }

  get standing() {
    return this.groups.filter((group) => group.home === group && !group.discarded);
  }

  // Returns the edit in words. One that is refused changes nothing.
  apply(edit) {
    const actions = ["rename", "merge", "split", "discard", "restore", "move", "pin", "ban", "release"];
    if (!this.given || !actions.includes(edit?.action)) throw new Refusal("That edit is not known.");
    return this[edit.action](edit);
  }

  own(groupNumber, discarded = false) {
    const group = this.groups[groupNumber - 1];
    if (!group || group.home !== group || group.discarded !== discarded) throw new Refusal("That group is gone.");
    return group;
  }

  entryOf(group) {
    return this.entries[group.group - 1];
  }

  rename({ group: groupNumber, name }) {
    const group = this.own(groupNumber);
    const wanted = String(name).replace(/[\s\p{Cc}]+/gu, " ").trim();
    if (!wanted) throw new Refusal("Type a name.");
    const others = [...this.groups.filter((own) => own.home === own), ...this.entries.slice(this.groups.length)];
    if (others.some((own) => own !== group && nameKey(own.name ?? "") === nameKey(wanted))) {
      throw new Refusal("Another group of the guide has that name. Choose a different one, or merge the two.");
    }
    const before = quotedName(group);
    group.name = wanted;
    return `Renamed ${before} to ${quotedName(group)}`;
  }

  merge({ group: groupNumber, into }) {
    const [group, target] = [this.own(groupNumber), this.own(into)];
    if (group === target) throw new Refusal("Choose another group.");
    group.parts = 0;
    for (const own of this.groups) if (own.home === group) own.home = target;
    return `Merged ${quotedName(group)} into ${quotedName(target)}`;
  }

  split({ group: groupNumber, parts }) {
    const group = this.own(groupNumber);
    if (!Number.isInteger(parts) || parts < 1 || parts > MOST_PARTS) throw new Refusal(`Give a whole number from 1 to ${MOST_PARTS}.`);
    group.parts = parts > 1 ? parts : 0;
    return parts > 1 ? `Split ${quotedName(group)} into ${parts} parts` : `Kept ${quotedName(group)} whole`;
  }

  discard({ group: groupNumber }) {
    const group = this.own(groupNumber);
    if (this.standing.length < 2) throw new Refusal("The last group cannot be discarded.");
    Object.assign(group, { discarded: true, parts: 0 });
    return `Discarded ${quotedName(group)}`;
  }

  restore({ group: groupNumber }) {
    const group = this.own(groupNumber, true);
    group.discarded = false;
    return `Restored ${quotedName(group)}`;
  }

  move({ places, into }) {
    const target = this.own(into);
    const units = places.map((place) => this.unitAt(place));
    const all = this.collection.withCopies(units).filter((unit) => this.movable(unit));
    for (const unit of all) {
      this.forget(unit, "move");
      if (this.collection.groupOf(unit) !== target) this.forget(unit, "pin");
      this.collection.moved.set(unit, target);
    }
    for (const unit of units) this.lists.move.set(this.referenceOf(unit), this.entryOf(target));
    const what = units.length > 1 ? counted(units.length, this.collection.noun) : this.describe(units[0]);
    const copies = all.length - units.length;
    return `Moved ${what}${copies > 0 ? ` and ${number(copies)} with the same text` : ""} to ${quotedName(target)}`;
  }

  pin({ place }) {
    const unit = this.unitAt(place);
    const group = this.own(this.collection.groupOf(unit)?.group);
    for (const copy of this.collection.withCopies([unit])) this.forget(copy, "ban");
    this.lists.pin.set(this.referenceOf(unit), this.entryOf(group));
    return `Pinned ${this.describe(unit)} to ${quotedName(group)}`;
  }

  ban({ place }) {
    const unit = this.unitAt(place);
    const group = this.own(this.collection.groupOf(unit)?.group);
    for (const copy of this.collection.withCopies([unit])) this.forget(copy, "pin");
    this.lists.ban.set(this.referenceOf(unit), this.entryOf(group));
    return `Banned ${this.describe(unit)} from being shown as an example`;
  }

  release({ place }) {
    const unit = this.unitAt(place);
    const was = this.holds(unit, "pin") ? "Unpinned" : "Lifted the ban on";
    for (const field of ["pin", "ban"]) this.forget(unit, field);
    return `${was} ${this.describe(unit)}`;
  }

  describe(unit) {
    return this.collection.labelOf(unit).toLowerCase();
  }

  unitAt(place) {
    const unit = this.collection.unitAt(...place);
    if (unit === undefined || !this.referable(unit)) throw new Refusal("That record cannot be edited here.");
    return unit;
  }

  movable(unit) {
    const { group, note } = this.collection.units;
    return Boolean(group[unit]) || MOVABLE_NOTE.test(note?.[unit] ?? "");
  }

  referable(unit) {
    return Boolean(this.given) && this.movable(unit) && this.recordReference(unit) !== null;
  }

  // Null for a record whose id is missing, or is also another's.
  recordReference(unit) {
    const { records } = this.collection;
    const record = this.collection.recordOf(unit);
    return records.id ? records.id[record] : String(records.row[record]);
  }

  referenceOf(unit) {
    const sentence = this.collection.placeOf(unit)[1];
    return sentence ? `${this.recordReference(unit)}:${sentence}` : this.recordReference(unit);
  }

  holds(unit, field) {
    return this.lists[field].has(this.referenceOf(unit)) || this.lists[field].has(this.recordReference(unit));
  }

  // A reference to a whole record first becomes one to each of its sentences. Its pin quoted only the first.
  forget(unit, field) {
    const list = this.lists[field];
    const entry = this.collection.bySentence && list.get(this.recordReference(unit));
    if (entry) {
      list.delete(this.recordReference(unit));
      this.collection.unitsOf(this.collection.units.row[unit]).forEach((own, at) => {
        (field === "pin" && at ? this.lists.move : list).set(this.referenceOf(own), entry);
      });
    }
    list.delete(this.referenceOf(unit));
  }

  // Sizes and colours, once the edits are applied. Records that are not embedded stay with their groups.
  settle() {
    const { collection } = this;
    this.before ??= collection.tally(collection.originOf);
    const now = collection.tally(collection.groupOf);
    for (const group of this.groups) group.size = now.get(group) ?? 0;
    for (const group of this.groups) {
      const unseen = group.given.size - (this.before.get(group) ?? 0);
      group.home.size += unseen;
      // An unseen record may have sentences in both groups, and would then count twice.
      if (unseen && group.home !== group && this.overlapping) group.home.rough = true;
      group.color = group.home.discarded ? DISCARDED_COLOR : group.home.given.color;
    }
  }

  // The guide that the page came with, and the edits.
  guide() {
    const entries = new Map(this.entries.map((entry) => [entry, { ...entry, move: [], pin: [], ban: [] }]));
    for (const [field, list] of Object.entries(this.lists)) {
      for (const [reference, entry] of list) entries.get(entry)[field].push(reference);
    }
    const taken = new Set(this.groups.filter((own) => own.home === own).map((own) => nameKey(own.name)));
    for (const group of this.groups) {
      const entry = Object.assign(entries.get(this.entryOf(group)), { name: group.name });
      if (group.parts) entry.split = group.parts;
      if (group.discarded) entry.discard = true;
      if (group.home === group) continue;
      (entries.get(this.entryOf(group.home)).merge ??= []).push(entry.key);
      // Groups that share a name are merged, so one that is gone must give its name up.
      while (taken.has(nameKey(entry.name))) entry.name += " (merged)";
      taken.add(nameKey(entry.name));
    }
    const byNumber = !this.collection.records.id && Object.values(this.lists).some((list) => list.size);
    return { ...this.given, ...(byNumber && { id: "" }), group: [...entries.values()] };
  }
}
