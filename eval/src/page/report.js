const percent = (share) => `${Math.floor(share * 1000 + 1e-9) / 10}%`;

function table(headings, rows) {
  const cell = (content) => (content?.tagName === "TD" ? content : element("td", {}, content));
  const head = element("tr", {}, headings.map((heading) => element("th", {}, heading)));
  const body = rows.map((row) => element("tr", {}, row.map(cell)));
  return element("div", { class: "scroll" }, element("table", {}, head, body));
}

function estimate(figure, show) {
  if (!figure) return "–";
  return [show(figure.value), figure.interval && element("small", {}, ` [${figure.interval.map(show).join(", ")}]`)];
}

function overallTable({ overall, rival }) {
  const ratio = (value) => value.toFixed(2);
  const has2013 = overall.some((each) => each.ratio_to_2013);
  const isTimed = overall.some((each) => each.ms_per_tick != null);
  const ranked = [...overall].sort((a, b) => (a.ratio_to_rival?.value ?? 1e99) - (b.ratio_to_rival?.value ?? 1e99));
  return table(["dog", "finished", `ticks vs ${rival}`, "layouts won", ...(has2013 ? ["ticks vs 2013"] : []), ...(isTimed ? ["ms a tick"] : [])], ranked.map((each) => [
    each.name,
    percent(each.finish_rate),
    estimate(each.ratio_to_rival, ratio),
    estimate(each.win_chance, (chance) => `${Math.round(chance * 100)}%`),
    ...(has2013 ? [estimate(each.ratio_to_2013, ratio)] : []),
    ...(isTimed ? [each.ms_per_tick?.toFixed(2) ?? "–"] : []),
  ]));
}

function ticksCell({ ticks, finish_rate, timeout_score, illegal_moves, late_moves, unreadable_replies, forfeits }, best) {
  const trouble = (text) => element("small", { class: "trouble" }, text);
  return element("td", { class: finish_rate > 0 && ticks.value === best ? "best" : "" },
    ticks.value.toFixed(0),
    ticks.interval && element("small", {}, ` ±${(ticks.interval[1] - ticks.value).toFixed(0)}`),
    finish_rate < 1 ? trouble(`${percent(finish_rate)} finished`) : null,
    timeout_score == null ? null : trouble(`score ${timeout_score.toFixed(1)}`),
    illegal_moves ? trouble(`${illegal_moves} illegal moves`) : null,
    late_moves ? trouble(`${late_moves} late moves`) : null,
    unreadable_replies ? trouble(`${unreadable_replies} unreadable replies`) : null,
    forfeits.length ? trouble(`${forfeits.length} forfeited`) : null);
}

function ticksTable({ methods, configurations }) {
  const if2013 = (cell) => (configurations.some((row) => row.class_of_2013) ? [cell] : []);
  return table(["configuration", "layouts", ...if2013("2013"), ...methods.map((method) => method.name)], configurations.map((row) => {
    const best = Math.min(...row.methods.filter((cell) => cell.finish_rate > 0).map((cell) => cell.ticks.value));
    return [row.name, `${row.layouts}`, ...if2013(row.class_of_2013?.toFixed(0) ?? "–"), ...row.methods.map((cell) => ticksCell(cell, best))];
  }));
}

function conductTable({ configurations, tick_seconds: tick }, [unit, perTick]) {
  const three = (number) => (number == null ? "–" : `${Number(number.toPrecision(3))}`);
  const time = (ticks) => three(ticks == null ? null : ticks * perTick);
  const metres = tick ? ", m" : "";
  const mishaps = [["trespassers", "sheep in a keep-out area"], ["touches", "walkers touched"]].filter(([key]) => configurations.some((row) => row.methods.some((cell) => cell[key] != null)));
  const rows = configurations.flatMap((row) => row.methods.map((cell) => [
    cell.name, row.name, time(cell.ticks.value), percent(cell.finish_rate), time(cell.gathered), time(cell.afraid), three(cell.path), three(cell.closest),
    ...mishaps.map(([key]) => three(cell[key])),
  ]));
  return table(["dog", "configuration", unit, "finished", "first gathered", "afraid", `path${metres}`, `closest${metres}`, ...mishaps.map(([, heading]) => heading)], rows);
}

const section = (title, note, content) => element("section", {}, element("h2", {}, title), element("p", {}, note), content);

function variationSections({ key, world, methods, values, notes }, figures) {
  const names = values.map(({ value }) => value);
  const cell = ({ ticks, comparison }, method) => {
    const { finish_rate, ms_per_tick } = comparison.overall[method];
    const time = ms_per_tick == null ? null : element("small", {}, ` at ${ms_per_tick.toFixed(2)} ms a tick`);
    const unfinished = finish_rate < 1 ? element("small", { class: "trouble" }, `${percent(finish_rate)} finished`) : null;
    return element("td", {}, estimate(ticks[method], (value) => value.toFixed(0)), time, unfinished);
  };
  return [
    element("h1", {}, `Herding against ${key} in ${world}`),
    ...notes.map((note) => element("p", {}, note)),
    section("Ticks", "Geometric means over configurations, with 95% intervals. A timeout counts as the limit.",
      [table(["dog", ...names], methods.map(({ name }, method) => [name, ...values.map((value) => cell(value, method))]))]),
    section("The same as a plot", null, charts(figures)),
    // With one configuration, these would repeat the table above.
    ...values.filter(({ comparison }) => comparison.configurations.length > 1).map(({ value, comparison }) =>
      section(`${key} = ${value}`, "Each configuration's mean ticks, with half the 95% interval.", ticksTable(comparison))),
  ];
}

function reportSections({ comparison, clock, figures }) {
  return [
    element("h1", {}, `Herding in ${comparison.title}`),
    ...[...comparison.notes, ...comparison.advice].map((note) => element("p", {}, note)),
    section("Overall", "Geometric means over configurations, with 95% intervals. Below 1 is faster.", overallTable(comparison)),
    section("Mean ticks", "With half the 95% interval. A timeout or a forfeit counts as the limit. All trials finished, with no foul, unless noted.", ticksTable(comparison)),
    section("Figures", null, charts(figures)),
    comparison.shows_conduct ? section("What it costs", `Means, with times in ${clock[0]}. First gathered is of the flocks that were. A sheep is afraid while a dog is within its range of fear. The path is one dog's. Closest is the least distance from a dog's centre to another animal's.`, conductTable(comparison, clock)) : "",
  ];
}

// Sentences wrap. Tables, whose columns are set off by runs of spaces, scroll.
function fitSections({ verdict: [headline, ...reasons], sections }) {
  const lines = (all) => all.map((line) => element("p", {}, line));
  const part = ({ title, text, columns }) =>
    element("section", {}, element("h2", {}, title), lines(text.split("\n")), columns.length ? tournamentPart(title, { table: { columns, names: 1 } }) : null);
  return [element("h1", {}, headline), ...lines(reasons), ...sections.map(part)];
}

const data = JSON.parse(document.getElementById("data").textContent);
document.title = `sheepdog: ${data.comparison || data.variation || data.tournament ? "report" : data.replays[0].title}`;
document.querySelector("main").append(
  ...(data.comparison ? reportSections(data) : []),
  ...(data.variation ? variationSections(data.variation, data.figures) : []),
  ...(data.fit ? fitSections(data.fit) : []),
  ...(data.tournament ? tournamentSections(data.tournament) : []),
  ...data.replays.map((replay) => replaySection(replay, !data.comparison && !data.fit)));
