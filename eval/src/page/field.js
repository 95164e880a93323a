const TRAIL_TICKS = 45;
const DOG_COLOURS = ["#ff7a1a", "#3fc1ff", "#ff5fa8", "#ffd23f", "#b48cff", "#ff5147"];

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

  score(tick) {
    return this.numbers[(tick + 1) * this.width - 1];
  }

  draw(time, show) {
    const pixels = Math.round(this.canvas.clientWidth * devicePixelRatio) || 600;
    if (this.canvas.width !== pixels) this.canvas.width = this.canvas.height = pixels;
    const [[left, top], side] = this.ground.view;
    const scale = pixels / (side + 3);
    this.pen.setTransform(scale, 0, 0, scale, (1.5 - left) * scale, (1.5 - top) * scale);
    this.pen.lineCap = this.pen.lineJoin = "round";
    this.drawGround();
    if (show.fear) this.drawFear(time);
    if (show.trails) this.drawTrails(time);
    this.drawSheep(time, this.black, this.sheep, "#faf8f0", "#3f5c38");
    this.drawSheep(time, 0, this.black, "#17191c", "#b9c7ad");
    this.minds?.draw(time, show);
    if (show.chosen && time < this.last) this.drawChosen(time);
    if (show.beliefs && this.seenBy != null) this.drawBelief(time);
    this.drawDogs(time);
  }

  drawGround() {
    const { view: [[left, top], side], walls, goal, fences, obstacles, fires, buildings } = this.ground;
    const whole = [[0, 0], [1, 0], [1, 1], [0, 1]].map(([x, y]) => [left - 2 + x * (side + 4), top - 2 + y * (side + 4)]);
    this.fill("#35512f", () => this.outline(whole));
    this.fill("#5d914e", () => this.outline(walls ?? whole));
    this.pen.save();
    this.pen.clip();
    this.fill("#4a7a47", () => this.outline(goal));
    for (let x = Math.floor(left / 20) * 20 + 10; x < left + side; x += 20) {
      this.fill("#ffffff05", () => this.pen.rect(x, top - 2, 10, side + 4));
    }
    for (const obstacle of obstacles) this.fill("#b9a271", () => this.outline(obstacle));
    for (const building of buildings) this.fill("#7f867c", () => this.outline(building));
    for (const fire of fires) {
      this.fill("#e8442a", () => this.outline(fire));
      this.stroke("#ffb03a", 0.5, () => this.outline(fire));
    }
    this.pen.restore();
    this.stroke("#e2c48c", 0.4, () => {
      if (walls) this.outline(walls);
      fences.forEach((rail) => this.line(rail));
    });
    this.fill("#f6e3b8", () => fences.flat().forEach((post) => this.circle(post, 0.4)));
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

  drawSheep(time, first, end, wool, outline) {
    const radius = this.sheep > 1000 ? 0.3 : 0.58;
    for (const [colour, size] of [[outline, radius + 0.13], [wool, radius]]) {
      this.pen.fillStyle = colour;
      for (let sheep = first; sheep < end; sheep++) {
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
      this.stroke(colour, 0.22, () => this.circle(sheep, 1.15));
      this.stroke(colour + "77", 0.14, () => this.line([this.position(dog, time), sheep]));
    });
  }

  // Rings are where the dog takes sheep to be: bright in sight, faint from memory. The cross is its place to search.
  drawBelief(time) {
    const count = this.sheep + 1;
    const frame = this.beliefs.subarray(Math.floor(time) * 3 * count);
    const [colour, here] = [DOG_COLOURS[this.seenBy % DOG_COLOURS.length], this.position(this.seenBy, time)];
    const { sight } = this.bodies[this.seenBy];
    if (sight) {
      const [[left, top], side] = this.ground.view;
      this.pen.fillStyle = "#0b120c66";
      this.pen.beginPath();
      this.pen.rect(left - 2, top - 2, side + 4, side + 4);
      this.circle(here, sight);
      this.pen.fill("evenodd");
    }
    if (!frame.length) return;
    const at = (index) => [frame[2 * index] / this.resolution, frame[2 * index + 1] / this.resolution];
    for (const [known, alpha] of [[1, "88"], [2, "ff"]]) {
      this.stroke(colour + alpha, 0.18, () => {
        for (let sheep = 0; sheep < this.sheep; sheep++) if (frame[2 * count + sheep] === known) this.circle(at(sheep), 0.9);
      });
    }
    if (frame[3 * count - 1]) this.stroke(colour, 0.35, () => this.cross(at(this.sheep), 1.4));
  }

  cross([x, y], reach) {
    for (const turn of [reach, -reach]) this.line([[x - reach, y - turn], [x + reach, y + turn]]);
  }

  drawDogs(time) {
    this.pen.font = "2.2px system-ui, sans-serif";
    this.eachDog((dog, colour) => {
      const [x, y] = this.position(dog, time);
      const [fromX, fromY] = this.position(dog, time - 2);
      const heading = Math.atan2(y - fromY, x - fromX);
      const tip = (turn, reach) => [x + reach * Math.cos(heading + turn), y + reach * Math.sin(heading + turn)];
      const body = () => this.line([tip(0, 1.3), tip(2.4, 1.1), tip(Math.PI, 0.35), tip(-2.4, 1.1), tip(0, 1.3)]);
      this.stroke("#1b1208", 0.4, body);
      const { kind, stopped_at } = this.bodies[dog];
      const hasStopped = stopped_at != null && stopped_at <= time;
      this.fill(hasStopped ? "#8d8d86" : colour, body);
      if (hasStopped) this.stroke("#ff3b30", 0.3, () => this.cross([x, y], 1.2));
      this.pen.fillStyle = "#faf8f0";
      if (kind) this.pen.fillText(kind, x + 1.6, y - 1.2);
    });
  }

  eachDog(visit) {
    for (let dog = 0; dog < this.dogs; dog++) visit(dog, DOG_COLOURS[dog % DOG_COLOURS.length]);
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
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width });
    this.pen.beginPath();
    trace();
    this.pen.stroke();
  }
}
