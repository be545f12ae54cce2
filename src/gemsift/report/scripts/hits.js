// A selection's hits by group: matching documents, and matches in names and terms.

// Few enough that the first documents show beneath them without scrolling.
const HITS_AT_FIRST = 5;

function findHits(collection, { words, counts }) {
  const matches = (text) => holdsAll(fold(text), words);
  const hits = collection.groups.filter((group) => group.home === group).map((group) => {
    const terms = [...group.terms, ...group.subgroups.flatMap((part) => [part.name, ...part.terms])];
    const named = words.length > 0 && matches(group.name);
    return { group, named, term: named || !words.length ? undefined : terms.find(matches), count: counts.get(group) ?? 0 };
  });
  hits.push({ named: false, count: counts.get(undefined) ?? 0 });
  return hits
    .filter((hit) => hit.count || hit.named || hit.term)
    .sort((a, b) => b.named - a.named || b.count - a.count);
}

function showHits(collection, selection, choose) {
  const { words, scope, narrowed } = selection;
  const hits = narrowed && !scope ? findHits(collection, selection) : [];
  const most = Math.max(1, ...hits.map((hit) => hit.count));

  function line({ group, term, count }) {
    const name = element("span", {}, ...nameTag(group, words));
    if (term) name.append(element("small", {}, element("bdi", {}, ...highlighted(term, words))));
    const bar = colored(element("i", {}), group);
    bar.style.width = `${(100 * count) / most}%`;
    const onclick = () => choose(group ? String(group.group) : SET_ASIDE, count > 0);
    return element("button", { className: "hit", onclick }, name, bar, element("span", {}, number(count)));
  }

  const box = byId("hits");
  box.hidden = !hits.length;
  box.replaceChildren(element("h4", {}, words.length ? "Matches by group" : `${collection.bySentence ? "Sentences" : "Documents"} by group`), ...hits.slice(0, HITS_AT_FIRST).map(line));
  if (hits.length <= HITS_AT_FIRST) return;
  const more = element("button", { className: "link" }, `Show ${number(hits.length - HITS_AT_FIRST)} more`);
  more.onclick = () => {
    const rest = hits.slice(HITS_AT_FIRST).map(line);
    more.replaceWith(...rest);
    rest[0].focus();
  };
  box.append(more);
}
