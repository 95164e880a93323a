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
  return element("td", { class: ticks.value === best ? "best" : "" },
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
    const best = Math.min(...row.methods.map((cell) => cell.ticks.value));
    return [row.name, `${row.layouts}`, ...if2013(row.class_of_2013?.toFixed(0) ?? "–"), ...row.methods.map((cell) => ticksCell(cell, best))];
  }));
}

// Ticks against `key`, among the configurations that `familyOf` names alike.
function scalingChart({ methods, configurations }, key, familyOf) {
  const families = new Map();
  for (const row of configurations) families.set(familyOf(row), [...(families.get(familyOf(row)) ?? []), row]);
  const names = [...families.keys()].sort((a, b) => families.get(b).length - families.get(a).length);
  const choice = element("select", { "aria-label": "Configurations" }, names.map((name) => element("option", {}, name)));
  const plot = element("div");
  choice.onchange = () => {
    const rows = families.get(choice.value).sort((a, b) => a[key] - b[key]);
    const series = methods.map(({ name }, at) => {
      const point = (row) => ({ x: row[key], y: Math.max(1, row.methods[at].ticks.value), interval: row.methods[at].ticks.interval, finished: row.methods[at].finish_rate });
      return { name, colour: seriesColour(at), points: rows.map(point) };
    });
    const known = rows.filter((row) => row.class_of_2013).map((row) => ({ x: row[key], y: row.class_of_2013 }));
    if (known.length) series.push({ name: "best of 2013", colour: "#ecebe2", points: known, dashed: true });
    plot.replaceChildren(...chart(series, { xLabel: key, yLabel: "mean ticks", logX: true }));
  };
  choice.onchange();
  return element("div", { class: "chart" }, choice, plot);
}

function scalingCharts(comparison) {
  const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  const task = (row) => (row.black == null ? "basic" : `advanced, ${Math.round((100 * row.black) / row.sheep)}% black`);
  const against = (key, fixed) => {
    const familyOf = (row) => `${task(row)}, ${fixed(row)}`;
    const distinct = (valueOf) => new Set(comparison.configurations.map(valueOf)).size;
    // In a suite whose dogs and sheep grow together, each family would be a single point.
    const areApart = distinct(familyOf) === comparison.configurations.length && distinct((row) => row[key]) > 1;
    return scalingChart(comparison, key, areApart ? (row) => `${task(row)}, all sizes` : familyOf);
  };
  return element("div", { class: "charts" },
    against("sheep", (row) => count(row.dogs, "dog")),
    against("dogs", (row) => `${row.sheep} sheep`));
}

function learningCharts(curves, { methods }) {
  const charts = [["ratio", "ticks vs the world's baseline"], ["length", "ticks per training game"]].map(([key, yLabel]) => {
    const series = curves.map((curve) => {
      const at = methods.findIndex((method) => method.runs.includes(curve.run));
      const points = curve[key].filter(([, y]) => y > 0).map(([x, y]) => ({ x, y }));
      return { name: methods[at]?.name ?? curve.run, colour: seriesColour(Math.max(at, 0)), points };
    });
    const drawn = series.some((line) => line.points.length);
    return drawn ? element("div", { class: "chart" }, chart(series, { xLabel: "dog-steps", yLabel })) : null;
  });
  return element("div", { class: "charts learning" }, charts);
}

const section = (title, note, content) => element("section", {}, element("h2", {}, title), element("p", {}, note), content);

function variationSections({ key, methods, values, notes }) {
  const names = values.map(({ value }) => value);
  const areNumbers = names.every((name) => Number.isFinite(Number(name)));
  const series = methods.map(({ name }, method) => {
    const point = ({ value, ticks, comparison }, at) => ({ x: areNumbers ? Number(value) : at, y: ticks[method]?.value ?? 1, interval: ticks[method]?.interval, finished: comparison.overall[method].finish_rate });
    return { name, colour: seriesColour(method), points: values.map(point).sort((a, b) => a.x - b.x) };
  });
  const cell = ({ ticks, comparison }, method) => {
    const { finish_rate, ms_per_tick } = comparison.overall[method];
    const time = ms_per_tick == null ? null : element("small", {}, ` at ${ms_per_tick.toFixed(2)} ms a tick`);
    const unfinished = finish_rate < 1 ? element("small", { class: "trouble" }, `${percent(finish_rate)} finished`) : null;
    return element("td", {}, estimate(ticks[method], (value) => value.toFixed(0)), time, unfinished);
  };
  const plot = element("div", { class: "chart" }, chart(series, { xLabel: key, yLabel: "ticks", xNames: areNumbers ? null : names }));
  return [
    element("h1", {}, `Herding against ${key}`),
    ...notes.map((note) => element("p", {}, note)),
    section("Ticks", "Geometric means over configurations, with 95% intervals. A timeout counts as the limit.",
      [table(["dog", ...names], methods.map(({ name }, method) => [name, ...values.map((value) => cell(value, method))]))]),
    section("The same as a plot", "Bars are the 95% intervals.", element("div", { class: "charts variation" }, plot)),
    ...values.map(({ value, comparison }) => section(`${key} = ${value}`, "Mean ticks, with half the 95% interval.", ticksTable(comparison))),
  ];
}

function reportSections({ comparison, curves }) {
  return [
    element("h1", {}, `Herding in ${comparison.world}`),
    ...comparison.notes.map((note) => element("p", {}, note)),
    section("Overall", "Geometric means over configurations, with 95% intervals. Below 1 is faster.", overallTable(comparison)),
    section("Mean ticks", "With half the 95% interval. A timeout or a forfeit counts as the limit. All trials finished, with no foul, unless noted.", ticksTable(comparison)),
    section("Ticks against sheep and dogs", "Bars are the 95% intervals. Axes are logarithmic, unless a bar reaches 0.", scalingCharts(comparison)),
    ...(curves.length ? [section("Learning curves", "One line for each run.", learningCharts(curves, comparison))] : []),
  ];
}

const data = JSON.parse(document.getElementById("data").textContent);
document.title = `sheepdog: ${data.comparison || data.variation || data.tournament ? "report" : data.replays[0].title}`;
document.querySelector("main").append(
  ...(data.comparison ? reportSections(data) : []),
  ...(data.variation ? variationSections(data.variation) : []),
  ...(data.tournament ? tournamentSections(data.tournament) : []),
  ...data.replays.map((replay) => replaySection(replay, !data.comparison)));
