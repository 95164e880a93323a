const TRAIL_TICKS = 45;
const INK = {
  outside: "#35512f", grass: "#5d914e", goal: "#44703f", obstacle: "#b9a271", building: "#7f867c", fire: "#e8442a", fence: "#e2c48c",
  wool: "#faf8f0", dark: "#17191c", stopped: "#9b9b94", belief: "#00f0ff", held: "#ffd23f", keepOut: "#b0566f", walker: "#3a56c5",
};
const DOG_COLOURS = ["#ff7a1a", "#3fc1ff", "#ff5fa8", "#ffd23f", "#b48cff", "#2fe0b0", "#ffb59e", "#7f9cff", "#d4f04a", "#e59bff"];
const dogColour = (dog) => DOG_COLOURS[dog % DOG_COLOURS.length];

// The reverse of `packed` in packing.rs.
function unpack([count, text], width) {
  const bytes = atob(text);
  const numbers = new Int16Array(count * width);
  let read = 0;
  const varint = () => {
    let number = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = bytes.charCodeAt(read++);
      number |= (byte & 0x7f) << shift;
      if (!(byte & 0x80)) return number;
    }
  };
  for (let at = 0; at < numbers.length; ) {
    const code = varint();
    const change = (code >> 1) ^ -(code & 1);
    for (let left = code ? 1 : varint(); left > 0; left--, at++) {
      numbers[at] = (at < width ? 0 : numbers[at - width]) + change;
    }
  }
  return numbers;
}

// One recorded game, drawn on a canvas in the lengths of its replay's ground.
class FieldView {
  constructor(replay, game) {
    Object.assign(this, { dogs: replay.dogs, sheep: replay.sheep, black: replay.black ?? 0 });
    Object.assign(this, { ground: replay.ground, resolution: replay.resolution });
    this.width = 3 * this.dogs + 2 * this.sheep + 1;
    this.last = game.frames[0] - 1;
    this.numbers = unpack(game.frames, this.width);
    Object.assign(this, { bodies: game.bodies, seenBy: replay.seen_by });
    this.beliefs = unpack(game.beliefs, 3 * (this.sheep + 1));
    this.unheard = unpack(game.unheard, this.dogs + this.sheep);
    this.poses = unpack(game.poses, this.dogs + 1);
    Object.assign(this, { stages: game.stages, walkers: game.walkers, walks: unpack(game.walks, 2 * game.walkers) });
    this.minds = game.minds && new MindsView(this, game.minds);
    this.canvas = element("canvas", { role: "img", "aria-label": "The field" });
    this.pen = this.canvas.getContext("2d");
  }

  // Dogs come first among the animals. Times between ticks are interpolated.
  position(animal, time) {
    const tick = Math.max(0, Math.min(Math.floor(time), this.last));
    const from = tick * this.width + 2 * animal;
    const to = tick < this.last ? from + this.width : from;
    const part = Math.max(0, time - tick);
    const mix = (axis) => this.numbers[from + axis] * (1 - part) + this.numbers[to + axis] * part;
    return [mix(0) / this.resolution, mix(1) / this.resolution];
  }

  // Of the moment that is being drawn.
  isHeard(animal) {
    return !this.unheard[this.tick * (this.dogs + this.sheep) + animal];
  }

  score(tick) {
    return this.numbers[(tick + 1) * this.width - 1];
  }

  // The part of the hold that is done.
  held(tick) {
    return (this.poses[tick * (this.dogs + 1)] ?? 0) / 1e4;
  }

  // `pan`, cut so that the middle of a zoomed picture stays on the ground.
  confine(pan, show, time) {
    const [corner, side] = this.ground.view;
    return this.focus(time, show.follow).map((along, axis) => Math.max(corner[axis], Math.min(along + pan[axis], corner[axis] + side)) - along);
  }

  // What the picture is centred on: the field, the flock, or a dog's number.
  focus(time, follow) {
    const [[left, top], side] = this.ground.view;
    if (follow === "field") return [left + side / 2, top + side / 2];
    if (follow !== "flock") return this.position(Number(follow), time);
    const flock = Array.from({ length: this.sheep }, (_, sheep) => this.position(this.dogs + sheep, time));
    return [0, 1].map((axis) => flock.reduce((sum, at) => sum + at[axis], 0) / this.sheep);
  }

  draw(time, show) {
    const pixels = Math.round(this.canvas.clientWidth * devicePixelRatio) || 600;
    if (this.canvas.width !== pixels) this.canvas.width = this.canvas.height = pixels;
    const side = (this.ground.view[1] + 3) / show.zoom;
    const [left, top] = this.focus(time, show.follow).map((along, axis) => along + show.pan[axis] - side / 2);
    const scale = pixels / side;
    // Text and marks are sized in pixels of the screen, so that they can be read on a phone and at any zoom.
    Object.assign(this, { shown: [left, top, side, side], pixel: devicePixelRatio / scale, mark: Math.max(1 / show.zoom, (4 * devicePixelRatio) / scale), written: [] });
    this.pen.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
    this.pen.lineCap = this.pen.lineJoin = "round";
    this.tick = Math.floor(time);
    this.drawGround();
    if (show.fear) this.drawFear(time);
    if (show.trails) this.drawTrails(time);
    this.drawSheep(time, this.black, this.sheep, INK.wool, "#3f5c38");
    this.drawSheep(time, 0, this.black, INK.dark, "#b9c7ad");
    this.minds?.draw(time, show);
    if (show.chosen && time < this.last) this.drawChosen(time);
    if (show.beliefs && this.seenBy != null) this.drawBelief(time);
    this.drawWalkers();
    this.drawDogs(time);
    this.drawScale();
    for (const [name, at] of this.ground.labels) this.write(name, at);
    this.minds?.number(time, show);
    this.numberDogs(time);
    this.fill(INK.held, () => this.pen.rect(left, top, side * this.held(Math.floor(time)), 6 * this.pixel));
  }

  drawGround() {
    const { walls, goal, then, keep_out, fences, obstacles, fires, buildings } = this.ground;
    const [now, ...later] = [goal, ...then].slice(this.stages.filter((tick) => tick <= this.tick).length);
    this.fill(INK.outside, () => this.pen.rect(...this.shown));
    this.fill(INK.grass, () => (walls ? this.outline(walls) : this.pen.rect(...this.shown)));
    this.pen.save();
    this.pen.clip();
    this.fill(INK.goal, () => this.outline(now));
    this.stroke(INK.goal, 0.6, () => later.forEach((it) => this.outline(it)));
    for (const area of keep_out) this.fill(INK.keepOut, () => this.outline(area));
    for (const obstacle of obstacles) this.fill(INK.obstacle, () => this.outline(obstacle));
    for (const building of buildings) this.fill(INK.building, () => this.outline(building));
    for (const fire of fires) {
      this.fill(INK.fire, () => this.outline(fire));
      this.stroke("#ffb03a", 0.5, () => this.outline(fire));
    }
    this.pen.restore();
    this.stroke(INK.fence, 0.4, () => {
      if (walls) this.outline(walls);
      fences.forEach((rail) => this.line(rail));
    });
    this.fill("#f6e3b8", () => fences.flat().forEach((post) => this.circle(post, 0.4 * this.mark)));
  }

  drawWalkers() {
    for (let walker = 0; walker < this.walkers; walker++) {
      const at = [0, 1].map((axis) => this.walks[2 * (this.tick * this.walkers + walker) + axis] / this.resolution);
      const trace = () => this.circle(at, Math.max(this.ground.walker_radius, this.mark));
      this.fill(INK.walker, trace);
      this.stroke(INK.wool, 0.25, trace);
    }
  }

  outline(corners) {
    this.line(corners);
    this.pen.closePath();
  }

  drawFear(time) {
    for (const [radius, colour] of [[this.ground.fear[0], "#fff3b014"], [this.ground.fear[1], "#ffe27a55"]]) {
      this.fill(colour, () => this.eachDog((dog) => this.circle(this.position(dog, time), radius * this.bodies[dog].fierceness)));
    }
  }

  drawTrails(time) {
    const third = TRAIL_TICKS / 3;
    this.eachDog((dog, colour) => {
      ["aa", "66", "2a"].forEach((alpha, age) => {
        const times = Array.from({ length: third + 1 }, (_, back) => Math.ceil(time) - age * third - back);
        const points = times.map((tick) => this.position(dog, Math.min(tick, time)));
        this.stroke(colour + alpha, 0.28, () => this.line(points));
      });
    });
  }

  sheepRadius() {
    return Math.max(this.ground.sheep_radius, (this.sheep > 1000 ? 0.43 : 0.71) * this.mark);
  }

  drawSheep(time, first, end, wool, outline) {
    const radius = this.sheepRadius();
    for (const [colour, size] of [[outline, radius], [wool, radius - 0.13 * this.mark]]) {
      this.pen.fillStyle = colour;
      for (let sheep = first; sheep < end; sheep++) {
        if (!this.isHeard(this.dogs + sheep)) continue;
        this.pen.beginPath();
        this.circle(this.position(this.dogs + sheep, time), size);
        this.pen.fill();
      }
    }
  }

  drawChosen(time) {
    const choices = (Math.floor(time) + 1) * this.width + 2 * (this.dogs + this.sheep);
    this.eachDog((dog, colour) => {
      const chosen = this.numbers[choices + dog];
      if (!chosen) return;
      const sheep = this.position(this.dogs + chosen - 1, time);
      this.stroke(colour, 0.22, () => this.circle(sheep, this.sheepRadius() + 0.45 * this.mark));
      this.stroke(colour + "77", 0.14, () => this.line([this.position(dog, time), sheep]));
    });
  }

  // Rings are where the dog takes sheep to be: bright in sight, faint from memory. The cross is its place to search.
  drawBelief(time) {
    const count = this.sheep + 1;
    const frame = this.beliefs.subarray(Math.floor(time) * 3 * count);
    const [colour, here] = [INK.belief, this.position(this.seenBy, time)];
    const { sight } = this.bodies[this.seenBy];
    if (sight) {
      this.pen.fillStyle = "#0b120c66";
      this.pen.beginPath();
      this.pen.rect(...this.shown);
      this.circle(here, sight);
      this.pen.fill("evenodd");
    }
    if (!frame.length) return;
    const at = (index) => [frame[2 * index] / this.resolution, frame[2 * index + 1] / this.resolution];
    for (const [known, alpha] of [[1, "88"], [2, "ff"]]) {
      this.stroke(colour + alpha, 0.18, () => {
        for (let sheep = 0; sheep < this.sheep; sheep++) if (frame[2 * count + sheep] === known) this.circle(at(sheep), 0.9 * this.mark);
      });
    }
    if (frame[3 * count - 1]) this.stroke(colour, 0.35, () => this.cross(at(this.sheep), 1.4 * this.mark));
  }

  cross([x, y], reach) {
    for (const turn of [reach, -reach]) this.line([[x - reach, y - turn], [x + reach, y + turn]]);
  }

  drawDogs(time) {
    this.eachDog((dog, colour) => {
      const [x, y] = this.position(dog, time);
      const { radius, has_wheels, stopped_at } = this.bodies[dog];
      const hasStopped = stopped_at != null && stopped_at <= time;
      const size = Math.max(radius, this.mark);
      this.fill(INK.dark, () => this.circle([x, y], size));
      this.fill(hasStopped ? INK.stopped : colour, () => this.circle([x, y], size - 0.2 * this.mark));
      if (hasStopped) this.stroke(INK.dark, 0.3, () => this.cross([x, y], size * 0.6));
      const heading = this.poses[Math.floor(time) * (this.dogs + 1) + 1 + dog] / 100;
      if (has_wheels) this.stroke(INK.dark, 0.4, () => this.line([[x, y], [x + size * Math.cos(heading), y + size * Math.sin(heading)]]));
    });
  }

  // A number is left out where it would be nearer to another dog than to its own.
  numberDogs(time) {
    const dogs = Array.from({ length: this.dogs }, (_, dog) => this.position(dog, time));
    this.eachDog((dog) => {
      const [[x, y], { radius, kind }] = [dogs[dog], this.bodies[dog]];
      const gap = Math.max(radius, this.mark) + 7 * this.pixel;
      const isOwn = (at) => dogs.every((other, mate) => mate === dog || Math.hypot(other[0] - at[0], other[1] - at[1]) > gap);
      const places = [[x, y - gap], [x, y + gap]].filter(isOwn);
      [kind && `${dog + 1} ${kind}`, `${dog + 1}`].some((text) => text && places.some((at) => this.write(text, at)));
    });
  }

  // The longest round length that fits in a fifth of the picture, and north.
  drawScale() {
    const { pixel, shown: [left, top, side], ground: { scale, is_metric, has_north } } = this;
    const [room, x, y] = [side / 5 / scale, left + 12 * pixel, top + side - 12 * pixel];
    const power = 10 ** Math.floor(Math.log10(room));
    const length = Number([5, 2, 1].map((it) => it * power).find((it) => it <= room).toPrecision(1));
    if (is_metric) {
      this.fill(INK.wool, () => this.pen.rect(x, y, length * scale, 3 * pixel));
      this.write(`${length} m`, [x + (length * scale) / 2, y - 9 * pixel]);
    }
    if (has_north) {
      const at = (across, down) => [left + side - (18 + across) * pixel, top + down * pixel];
      this.fill(INK.wool, () => this.outline([at(0, 12), at(6, 30), at(-6, 30)]));
      this.write("N", at(0, 40));
    }
  }

  // Writes unless other text is in the way, and says whether it did.
  write(text, [x, y]) {
    const { pen, pixel, shown: [left, top, side] } = this;
    pen.save();
    Object.assign(pen, { font: "600 12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    Object.assign(pen, { fillStyle: INK.wool, strokeStyle: "#1b2a18", lineWidth: 3 });
    const [wide, tall] = [(pen.measureText(text).width / 2 + 1) * pixel, 6 * pixel];
    const isShown = Math.abs(x - left - side / 2) < side / 2 + 3 * tall && Math.abs(y - top - side / 2) < side / 2 + 3 * tall;
    [x, y] = [Math.max(left + wide, Math.min(x, left + side - wide)), Math.max(top + tall, Math.min(y, top + side - tall))];
    const isFree = isShown && this.written.every((other) => Math.abs(other[0] - x) > other[2] + wide || Math.abs(other[1] - y) > 2 * tall);
    if (isFree) {
      this.written.push([x, y, wide, text]);
      pen.transform(pixel, 0, 0, pixel, x, y);
      pen.strokeText(text, 0, 0);
      pen.fillText(text, 0, 0);
    }
    pen.restore();
    return isFree;
  }

  eachDog(visit) {
    for (let dog = 0; dog < this.dogs; dog++) if (this.isHeard(dog)) visit(dog, dogColour(dog));
  }

  circle([x, y], radius) {
    this.pen.moveTo(x + radius, y);
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
  }

  line(points) {
    points.forEach(([x, y], at) => (at ? this.pen.lineTo(x, y) : this.pen.moveTo(x, y)));
  }

  fill(colour, trace) {
    this.pen.fillStyle = colour;
    this.pen.beginPath();
    trace();
    this.pen.fill();
  }

  stroke(colour, width, trace) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width * this.mark });
    this.pen.beginPath();
    trace();
    this.pen.stroke();
  }
}
