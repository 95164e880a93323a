// A game stands to the right of the two ways that led to it.
function branch({ text, from }) {
  const ways = from.length ? element("div", { class: "ways" }, from.map(branch)) : null;
  return element("div", { class: "branch" }, ways, element("div", { class: "match" }, text));
}

function tournamentPart(title, part) {
  if (part.lines) return element("p", {}, part.lines.join("; "));
  if (part.bracket) return element("div", { class: "scroll bracket" }, branch({ text: title, from: part.bracket }));
  const { columns, names } = part.table;
  const cell = (row) => (column, at) => element("td", { class: at < names ? "text" : "" }, column[row]);
  const rows = columns[0].slice(1).map((_, row) => columns.map(cell(row + 1)));
  const drawn = table(columns.map((column) => column[0]), rows);
  [...drawn.querySelectorAll("th")].slice(0, names).forEach((heading) => heading.classList.add("text"));
  return drawn;
}

function tournamentSections({ title, notes, sections }) {
  // The last table is the classification, once it is known.
  const final = sections.find((section) => section.title === "Final classification")?.parts[0].table.columns;
  const first = final?.[0].findIndex((place) => /^1\b/.test(place)) ?? -1;
  const verdict = (dog, place) => (place === "1" ? `Won by ${dog}.` : `It ended in a tie, and ${dog} came first by lot.`);
  return [
    element("h1", {}, title),
    first >= 0 ? element("p", { class: "winner" }, verdict(final[1][first], final[0][first])) : "",
    element("p", {}, "A goal is a layout on which a dog did better than its opponent."),
    ...notes.map((note) => element("p", {}, note)),
    ...sections.map(({ title, parts }) =>
      element("section", {}, element("h2", {}, title), element("div", { class: "parts" }, parts.map((part) => tournamentPart(title, part))))),
  ];
}
