// What each thing in a replay's picture means. It lists only what that replay has.
function key(replay) {
  const { ground, games, black, seen_by: seenBy, hold } = replay;
  const bodies = games.flatMap((game) => game.bodies);
  const minds = games[0].minds;
  const patch = (fill) => shape("rect", { x: 1, y: 2, width: 16, height: 14, rx: 2, fill });
  const disc = (fill, r = 5) => shape("circle", { cx: 9, cy: 9, r, fill });
  const ring = (stroke) => shape("circle", { cx: 9, cy: 9, r: 6, fill: "none", stroke, "stroke-width": 1.5 });
  const line = (stroke) => shape("path", { d: "M2 14L16 4", stroke, "stroke-width": 2 });
  const cross = (stroke) => shape("path", { d: "M4 4l10 10m0-10l-10 10", stroke, "stroke-width": 2 });
  const entries = [
    [replay.dogs > 0, [disc(dogColour(0), 6)], bodies.some((body) => body.has_wheels) ? "dog, with its id and heading" : "dog, with its id"],
    [bodies.some((body) => body.stopped_at != null), [disc(INK.stopped, 6), cross(INK.dark)], "dog that has stopped"],
    [!minds, [disc(INK.wool)], black == null ? "sheep" : "white sheep, which must stay out"],
    [black != null, [disc(INK.dark)], "black sheep, which must go in"],
    ...temperamentsOf(minds).map((name, at) => [true, [disc(TEMPERAMENT_COLOURS[at % TEMPERAMENT_COLOURS.length])], `${name} sheep`]),
    [minds, [disc(INK.wool), cross(INK.dark)], "buried sheep"],
    [replay.goal, [patch(INK.goal)], minds ? "refuge, the goal" : "goal"],
    [ground.then.length, [ring(INK.goal)], "a later goal"],
    [ground.keep_out.length, [patch(INK.keepOut)], "area that sheep must keep out of"],
    [games[0].walkers, [disc(INK.walker, 6), ring(INK.wool)], "walker"],
    [hold, [line(INK.held)], "bar on top: how long the goal has held"],
    [ground.walls || ground.fences.length, [line(INK.fence)], "wall or fence"],
    [ground.obstacles.length, [patch(INK.obstacle)], "obstacle"],
    [ground.fires.length, [patch(INK.fire)], "fire"],
    [ground.buildings.length, [patch(INK.building)], "building"],
    [ground.fear[0], [disc("#fff3b055", 8)], "where sheep react to a dog"],
    [replay.dogs > 0, [line(dogColour(0) + "aa")], "a dog's trail"],
    [!replay.is_recorded, [disc(INK.wool, 3), ring(dogColour(0))], "the sheep that a dog has chosen"],
    [seenBy != null, [ring(INK.belief)], `where dog ${seenBy + 1} believes a sheep to be; faint from memory`],
    [seenBy != null, [cross(INK.belief)], "where it will search"],
    [seenBy != null && bodies[seenBy].sight, [patch("#0b120c66")], "out of its sight"],
    [minds, [ring(MESSAGE_COLOURS.cry)], "a cry for help"],
    [minds, [line(MESSAGE_COLOURS.request)], "a dog's request"],
    [minds, [line(MESSAGE_COLOURS.report)], "a sheep's report"],
  ];
  const entry = ([, shapes, text]) => element("span", {}, shape("svg", { viewBox: "0 0 18 18" }, shape("rect", { width: 18, height: 18, rx: 4, fill: INK.grass }), shapes), text);
  return element("div", { class: "key" }, entries.filter(([isShown]) => isShown).map(entry));
}
