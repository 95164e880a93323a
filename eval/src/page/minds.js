const TEMPERAMENT_COLOURS = ["#faf8f0", "#8fd8ff", "#ffd966", "#ff9ad0", "#c3a8ff", "#9dffc0"];
const MESSAGE_COLOURS = { cry: "#ff6a5a", request: "#ffffff", report: "#1b1208" };
// A message is drawn for this many ticks, and this many are listed.
const MESSAGE_TICKS = 3;
const MESSAGES_LISTED = 4;

const temperamentsOf = (minds) => [...new Set(minds?.temperaments)].sort();

// The sheep's temperaments, states and messages, drawn over a FieldView and listed below it.
class MindsView {
  constructor(view, { temperaments, state_names, states, messages }) {
    Object.assign(this, { view, temperaments, names: state_names, messages, states: unpack(states, view.sheep) });
    this.kinds = temperamentsOf(this);
    this.log = element("div", { class: "log" });
    this.counts = element("p", { class: "states" });
    this.node = element("div", { class: "minds" }, this.counts, this.log);
  }

  colour(temperament) {
    return TEMPERAMENT_COLOURS[this.kinds.indexOf(temperament) % TEMPERAMENT_COLOURS.length];
  }

  draw(time, show) {
    const { view } = this;
    const tick = Math.floor(time);
    const counts = new Map();
    this.temperaments.forEach((temperament, sheep) => {
      const at = view.position(view.dogs + sheep, time);
      const state = this.names[this.states[tick * view.sheep + sheep]];
      counts.set(state, (counts.get(state) ?? 0) + 1);
      view.fill(this.colour(temperament), () => view.circle(at, view.sheepRadius() * (sheep < view.black ? 0.35 : 0.82)));
      if (state === "buried") view.stroke("#1b1208", 0.25, () => view.cross(at, 0.8 * view.mark));
      if (show.states) view.write(state.split(" ").at(-1), [at[0], at[1] + 10 * view.pixel]);
    });
    this.counts.textContent = [...counts].sort().map(([state, count]) => `${state} ${count}`).join(" · ");

    const said = this.messages.slice(0, this.messages.findLastIndex((message) => message.tick <= tick) + 1);
    for (const { kind, from, to, tick: when } of show.messages ? said.filter((it) => tick - it.tick < MESSAGE_TICKS) : []) {
      const sender = view.position(from, time);
      view.stroke(MESSAGE_COLOURS[kind], kind === "report" ? 0.35 : 0.14, () =>
        to == null ? view.circle(sender, (1.5 + time - when) * view.mark) : view.line([sender, view.position(to, time)]));
    }
    this.log.replaceChildren(...said.slice(-MESSAGES_LISTED).map(({ tick, text }) => element("div", {}, `Tick ${tick}: ${text}`)));
    this.listed = said.slice(-MESSAGES_LISTED);
  }

  // Writes the ids of the sheep that the listed messages name.
  number(time, show) {
    const { view } = this;
    for (const animal of new Set(show.messages ? this.listed.flatMap(({ from, to }) => [from, to]) : [])) {
      if (animal == null || animal < view.dogs) continue;
      const [x, y] = view.position(animal, time);
      view.write(`${animal + 1}`, [x, y - view.sheepRadius() - 7 * view.pixel]);
    }
  }
}
