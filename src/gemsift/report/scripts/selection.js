// Which documents a query and a scope pick out. Documents are indices into the embedded columns.

// The scope of the rows without a group. The others are "" for all, "3", and "3.1" for a subgroup.
const SET_ASIDE = "aside";

class Collection {
  constructor({ groups, documents }) {
    this.groups = groups;
    this.columns = documents;
    this.groupByNumber = new Map(groups.map((group) => [group.group, group]));
    this.indexOfRow = new Map(documents.row.map((row, index) => [row, index]));
  }

  groupOf(index) {
    return this.groupByNumber.get(this.columns.group[index]);
  }

  // Line breaks stay, so that a title stands apart; blank lines would waste a narrow list.
  textOf(index) {
    const lines = this.columns.text[index].split(/[\r\n]+/);
    return lines.filter((line) => line.trim()).join("\n");
  }

  search(words) {
    const all = [...this.columns.row.keys()];
    if (!words.length) return all;
    // Folded on the first search, so that opening the page does not wait for it.
    this.folded ??= this.columns.text.map(fold);
    return all.filter((index) => holdsAll(this.folded[index], words));
  }

  select(query, scope) {
    const { columns } = this;
    const words = parseQuery(query);
    const [groupNumber, subgroupNumber] = scope.split(".").map(Number);
    const group = this.groupByNumber.get(groupNumber);
    const subgroup = group?.subgroups.find((part) => part.subgroup === subgroupNumber);

    let indices = this.search(words);
    if (scope) indices = indices.filter((index) => this.groupOf(index) === group);
    if (subgroup) indices = indices.filter((index) => columns.subgroup[index] === subgroupNumber);
    if (group) indices.sort((a, b) => columns.confidence[b] - columns.confidence[a]);

    const counts = new Map();
    for (const index of indices) {
      const owner = this.groupOf(index);
      counts.set(owner, (counts.get(owner) ?? 0) + 1);
    }
    return { words, scope, group, subgroup, indices, counts, narrowed: Boolean(scope || words.length) };
  }
}
