const TICKS_PER_SECOND = 10;
const ZOOMS = [0.5, 1, 2, 4, 8];
const SPEEDS = [0.5, 1, 2, 4, 8, 16, 32];

function gamePanel(replay, game) {
  const view = new FieldView(replay, game);
  const status = element("span", { class: "status" });
  const caption = element("figcaption", {}, element("span", { class: "name" }, game.outcome.player), status);
  const why = element("p", { class: "why" });
  const draw = (time, show) => {
    const tick = Math.min(Math.floor(time), view.last);
    const { ticks, finished, forfeit, seconds } = game.outcome;
    const score = replay.goal ? `${view.score(tick)} of ${replay.black ?? replay.sheep} in` : "";
    const isOver = tick === view.last && !replay.is_recorded;
    const ending = finished ? `done in ${ticks} ticks${replay.hold > 1 ? `, then held for ${replay.hold - 1} more` : ""}` : `${forfeit ? "forfeited" : "timed out"} at ${score}`;
    const held = Math.ceil(view.held(tick) * replay.hold - 1e-9);
    const going = held ? `${score}, held for ${held} of ${replay.hold}` : score;
    status.textContent = isOver ? ending + (tick < ticks && !forfeit ? " (recording ends here)" : "") : going;
    status.classList.toggle("ended", isOver);
    const after = seconds == null ? "" : ` after ${seconds.toFixed(1)} s`;
    const ranOut = game.bodies.every((body) => body.stopped_at != null) ? "batteries" : "time";
    const reason = finished ? `Finished${after}, with ${replay.goal}.` : forfeit ?? `The ${ranOut} ran out before there was ${replay.goal}.`;
    why.textContent = isOver ? reason : replay.is_recorded ? "" : `To finish: ${replay.goal}.`;
    view.draw(Math.min(time, view.last), show);
  };
  return { node: element("figure", { class: "game" }, caption, view.canvas, why, view.minds?.node), last: view.last, draw, view };
}

// Games side by side under one set of controls.
function replaySection(replay, autoplay) {
  const panels = replay.games.map((game) => gamePanel(replay, game));
  const last = Math.max(...panels.map((panel) => panel.last));
  const show = { trails: true, fear: true, chosen: true, beliefs: true, messages: true, states: false, zoom: 1, follow: "field", pan: [0, 0] };
  const play = element("button", { class: "play" }, "Play");
  const scrub = element("input", { class: "scrub", type: "range", min: 0, max: last, value: 0, "aria-label": "Tick" });
  const clock = element("span", { class: "clock" });
  const speed = element("select", { "aria-label": "Speed" }, SPEEDS.map((value) => element("option", { value }, `${value}×`)));
  const zoom = element("select", { name: "zoom" }, ZOOMS.map((value) => element("option", { value }, `${value}×`)));
  const dogs = Array.from({ length: replay.dogs }, (_, dog) => [dog, `dog ${dog + 1}`]);
  const follow = element("select", { name: "follow" }, [["field", "nothing"], ["flock", "the flock"], ...dogs].map(([value, name]) => element("option", { value }, name)));
  zoom.value = 1;
  speed.value = last > 1500 ? 8 : last > 400 ? 4 : 2;

  let time = 0;
  let request = null;
  const seek = (to) => {
    time = Math.max(0, Math.min(to, last));
    scrub.value = Math.floor(time);
    clock.textContent = `tick ${Math.floor(time)}${replay.tick_seconds ? `, ${(Math.floor(time) * replay.tick_seconds).toFixed(1)} s` : ""}`;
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
  scrub.onpointerdown = pause;
  scrub.oninput = () => (pause(), seek(Number(scrub.value)));
  zoom.oninput = follow.oninput = () => {
    Object.assign(show, { zoom: Number(zoom.value), follow: follow.value, pan: [0, 0] });
    games.classList.toggle("zoomed", show.zoom > 1);
    seek(time);
  };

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
  // Dragging moves a picture that is zoomed in, and a double click puts it back. A click plays or pauses.
  let [dragged, isHeld] = [0, false];
  games.onpointerdown = ({ target }) => ([dragged, isHeld] = [0, target.matches("canvas")]);
  games.onpointerup = games.onpointercancel = games.onpointerleave = () => (isHeld = false);
  games.onpointermove = ({ movementX, movementY }) => {
    if (!isHeld) return;
    dragged += Math.hypot(movementX, movementY);
    if (show.zoom <= 1) return;
    const { view } = panels[0];
    show.pan = view.confine([movementX, movementY].map((pixels, axis) => show.pan[axis] - pixels * view.pixel), show, Math.min(time, view.last));
    seek(time);
  };
  games.onclick = ({ target }) => target.matches("canvas") && dragged < 4 && play.onclick();
  games.ondblclick = () => ((show.pan = [0, 0]), seek(time));
  new ResizeObserver(() => seek(time)).observe(games);
  if (autoplay && !matchMedia("(prefers-reduced-motion)").matches) play.onclick();
  const controls = element("div", { class: "controls" }, play, scrub, clock, speed);
  const options = element("div", { class: "options" }, element("label", {}, "Zoom ", zoom), element("label", {}, "Follow ", follow), toggles);
  const title = element("h2", {}, replay.title, replay.world && element("small", {}, ` in ${replay.world}`));
  const section = element("section", { class: autoplay ? "replay alone" : "replay", tabindex: -1 }, title, games, controls, options, key(replay));
  // Space plays and pauses, and an arrow steps one tick, in the page's only replay or the one last touched.
  // A control keeps those keys only if it was reached by the keyboard.
  let wasPointed = false;
  section.onpointerdown = () => (wasPointed = true);
  (autoplay ? document : section).addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    wasPointed &&= event.key !== "Tab";
    if ((!wasPointed && event.target.matches?.("select, [type=checkbox]")) || !(step || event.key === " ")) return;
    event.preventDefault();
    if (!step) return play.onclick();
    pause();
    seek(Math.floor(time) + step);
  });
  return section;
}
