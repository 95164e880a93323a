const TICKS_PER_SECOND = 10;
const SPEEDS = [0.5, 1, 2, 4, 8, 16, 32];

function gamePanel(replay, game) {
  const view = new FieldView(replay, game);
  const status = element("span", { class: "status" });
  const caption = element("figcaption", {}, element("span", { class: "name" }, game.outcome.player), status);
  const draw = (time, show) => {
    const tick = Math.min(Math.floor(time), view.last);
    const { ticks, finished, forfeit } = game.outcome;
    const score = `${view.score(tick)} of ${replay.black ?? replay.sheep}`;
    const ending = finished ? `done in ${ticks} ticks` : `${forfeit ? "forfeited" : "timed out"} at ${score}`;
    const cut = tick < ticks && !forfeit ? " (recording ends here)" : "";
    status.textContent = tick === view.last ? ending + cut : score;
    status.classList.toggle("ended", tick === view.last);
    view.draw(Math.min(time, view.last), show);
  };
  return { node: element("figure", { class: "game" }, caption, view.canvas, view.minds?.node), last: view.last, draw };
}

// Games side by side under one set of controls.
function replaySection(replay, autoplay) {
  const panels = replay.games.map((game) => gamePanel(replay, game));
  const last = Math.max(...panels.map((panel) => panel.last));
  const show = { trails: true, fear: true, chosen: true, beliefs: true, messages: true, states: false };
  const play = element("button", { class: "play" }, "Play");
  const scrub = element("input", { class: "scrub", type: "range", min: 0, max: last, value: 0, "aria-label": "Tick" });
  const clock = element("span", { class: "clock" });
  const speed = element("select", { "aria-label": "Speed" }, SPEEDS.map((value) => element("option", { value }, `${value}×`)));
  speed.value = last > 1500 ? 8 : last > 400 ? 4 : 2;

  let time = 0;
  let request = null;
  const seek = (to) => {
    time = Math.max(0, Math.min(to, last));
    scrub.value = time;
    clock.textContent = `tick ${Math.floor(time)}`;
    panels.forEach((panel) => panel.draw(time, show));
  };
  const pause = () => {
    cancelAnimationFrame(request);
    request = null;
    play.textContent = "Play";
  };
  const advance = (before) => (now) => {
    seek(time + (Math.min(now - (before ?? now), 250) / 1000) * TICKS_PER_SECOND * speed.value);
    if (time < last) request = requestAnimationFrame(advance(now));
    else pause();
  };
  play.onclick = () => {
    if (request !== null) return pause();
    if (time >= last) seek(0);
    play.textContent = "Pause";
    request = requestAnimationFrame(advance());
  };
  scrub.oninput = () => seek(Number(scrub.value));

  const layers = [["trails", "Trails"], ["fear", "Fear radius"], ["chosen", "Chosen sheep"]];
  if (replay.seen_by != null) layers.push(["beliefs", `Dog ${replay.seen_by + 1}'s view`]);
  if (replay.games[0].minds) layers.push(["messages", "Messages"], ["states", "States"]);
  const toggles = layers.map(([key, label]) => {
    const box = element("input", { type: "checkbox", name: key, ...(show[key] && { checked: "" }) });
    box.onchange = () => {
      show[key] = box.checked;
      seek(time);
    };
    return element("label", {}, box, ` ${label}`);
  });
  const games = element("div", { class: "games" }, panels.map((panel) => panel.node));
  games.onclick = play.onclick;
  new ResizeObserver(() => seek(time)).observe(games);
  if (autoplay && !matchMedia("(prefers-reduced-motion)").matches) play.onclick();
  const controls = element("div", { class: "controls" }, play, scrub, clock, speed, toggles);
  return element("section", { class: "replay" }, element("h2", {}, replay.title, element("small", {}, ` in ${replay.world}`)), games, controls);
}
