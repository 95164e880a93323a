//! The replay and the report, driven in headless Chromium. `.ci/run` runs these.

use std::process::Command;

use serde_json::{Value, json};

use crate::Desk;

/// Opens `page` with `script` added, and returns what that async function body returns.
fn drive(desk: &Desk, page: &str, script: &str) -> Value {
    let harness = include_str!("../data/harness.html").replace("SCRIPT", script);
    let (before, after) = harness.split_once("PAGE").unwrap();
    desk.write("driven.html", format!("{before}{}{after}", desk.text(page)));
    let mut chromium = Command::new(std::env::var("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    chromium.args([
        "--disable-component-update",
        "--disable-sync",
        "--virtual-time-budget=20000",
        "--dump-dom",
    ]);
    // Chromium will not start as root with its sandbox on.
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
        chromium.arg("--no-sandbox");
    }
    chromium
        .arg(format!("--user-data-dir={}", desk.path("profile").display()))
        .arg(desk.path("driven.html"));
    let dom =
        String::from_utf8(chromium.output().expect("Chromium is not on the PATH").stdout).unwrap();
    let (_, result) = dom.rsplit_once("<output>").expect("the script did not finish");
    let result =
        result.split_once("</output>").unwrap().0.replace("&lt;", "<").replace("&gt;", ">");
    let mut result: Value = serde_json::from_str(&result).unwrap();
    assert_eq!(result["errors"], json!([]));
    result["value"].take()
}

#[test]
#[ignore = "needs Chromium"]
fn the_replay_plays_pauses_scrubs_and_shows_the_recorded_game() {
    let desk = Desk::new();
    let said = desk.run("watch champion fetch --dogs 2 --sheep 12 --black 5");
    let seen = drive(
        &desk,
        "replay.html",
        r#"
        const tickAfter = async (wait) => (await sleep(wait), Number(one(".clock").textContent.match(/\d+/)[0]));
        const picture = () => one("canvas").toDataURL();
        const playing = await tickAfter(1000);
        one(".play").click();
        const paused = [await tickAfter(0), await tickAfter(500)];
        set(".scrub", 0);
        set("select", 8);
        one(".play").click();
        const fast = await tickAfter(1000);
        one(".play").click();
        set(".scrub", 60);
        const pictures = [picture(), ...all("[type=checkbox]").map((box) => (box.click(), picture()))];
        set(".scrub", 1e6);
        const view = new FieldView(data.replays[0], data.replays[0].games[0]);
        const across = Array.from({ length: 12 }, (_, sheep) => view.position(2 + sheep, view.last)[0] <= 50);
        return { playing, paused, fast, pictures: new Set(pictures).size, across, endings: texts(".status") };
    "#,
    );
    let tick = |value: &Value| value.as_u64().unwrap();
    assert!(tick(&seen["playing"]) > 0 && tick(&seen["fast"]) > tick(&seen["playing"]), "{seen}");
    assert_eq!(seen["paused"][0], seen["paused"][1]);
    assert_eq!(seen["pictures"], 4);
    assert_eq!(seen["across"], json!((0..12).map(|sheep| sheep < 5).collect::<Vec<_>>()));
    for (game, line) in said.lines().take(2).enumerate() {
        assert_eq!(
            seen["endings"][game],
            format!("done in {} ticks", line.split(' ').nth(3).unwrap())
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_report_has_tables_plots_and_replays_and_keeps_names_as_text() {
    let desk = Desk::new();
    let hostile = "</script><script>alert(1)</script><!--";
    let layout = |name: &str, sheep: Value| json!({ "name": name, "task": "basic", "dogs": 1, "sheep": sheep });
    let layouts = [
        layout(&format!("{hostile}/0"), json!([[60, 60]])),
        layout("=1+1", json!([[60, 60], [70, 9]])),
    ];
    desk.write("odd.jsonl", format!("{}\n{}", layouts[0], layouts[1]));
    desk.fetch("checkpoints/champion.safetensors", "<script>");
    desk.run("sweep --config tiny.toml --seeds 2 --out . --dogs 1 --sheep 1 --trials 1");
    desk.run("eval <script> fetch --group runs=base/seed-0,base/seed-1 --layouts odd.jsonl --max-ticks 300 --report report.html");
    let seen = drive(
        &desk,
        "report.html",
        r#"
        return {
            cells: texts("td:first-child"),
            scripts: all("main script").length,
            charts: all(".chart svg").length,
            curves: all(".chart")[2].querySelectorAll(".series").length,
            undrawn: all("svg").filter((svg) => svg.innerHTML.includes("NaN")).length,
            replays: texts(".replay h2").map((title) => title.split(":")[0]),
        };
    "#,
    );
    for name in ["<script>", hostile, "=1+1", "runs"] {
        assert!(seen["cells"].as_array().unwrap().contains(&json!(name)), "{seen}");
    }
    assert_eq!(
        [&seen["scripts"], &seen["charts"], &seen["curves"], &seen["undrawn"]],
        [0, 3, 1, 0]
    );
    assert_eq!(seen["replays"], json!(["Typical trial of <script>", "Worst trial of <script>"]));
}

#[test]
#[ignore = "needs Chromium"]
fn an_open_field_is_drawn_with_every_animal_in_view() {
    let desk = Desk::new();
    desk.run("watch --world strombom");
    let seen = drive(
        &desk,
        "replay.html",
        r#"
        const view = new FieldView(data.replays[0], data.replays[0].games[0]);
        const [corner, side] = view.ground.view;
        const ticks = Array.from({ length: view.last }, (_, tick) => tick);
        const shown = (at) => at.every((along, axis) => along > corner[axis] && along < corner[axis] + side);
        return { names: texts(".name"), title: texts("h2")[0], shown: ticks.every((tick) => shown(view.position(0, tick))) };
    "#,
    );
    assert_eq!(seen["names"], json!(["champion-strombom", "strombom2014"]));
    assert_eq!(
        (&seen["title"], &seen["shown"]),
        (&json!("basic-d1-s50/00 in strombom"), &json!(true))
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_replay_shows_kinds_breakdowns_and_beliefs_and_a_varied_report_its_plot() {
    let desk = Desk::new();
    desk.run(
        "watch patrol --world farm --set world.dogs.failure=0.02 --dogs 4 --sheep 9 --seen-by 2",
    );
    let script = r#"
        one(".play").click();
        set(".scrub", 30);
        const pictures = [one("canvas").toDataURL(), (one("[name=beliefs]").click(), one("canvas").toDataURL())];
        const { bodies } = data.replays[0].games[0];
        return [new Set(pictures).size, bodies.map((it) => it.kind), bodies.filter((it) => it.stopped_at != null).length];
    "#;
    assert_eq!(
        drive(&desk, "replay.html", script),
        json!([2, ["fast", "strong", "lookout", "standard"], 3])
    );

    desk.run("eval tree swarm --dogs 1 --sheep 3 --trials 2 --vary world.dogs.sight=20,40,inf --report report.html");
    let script = r#"return [all(".series").length, all(".dot title").length, texts("svg text").includes("inf"), one("svg").innerHTML.includes("NaN")];"#;
    assert_eq!(drive(&desk, "report.html", script), json!([2, 6, true, false]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_replay_shows_temperaments_states_and_messages() {
    let desk = Desk::new();
    desk.run("watch rescuer --world evacuation");
    let script = r#"
        one(".play").click();
        set(".scrub", 70);
        const pictures = [one("canvas").toDataURL(), (one("[name=states]").click(), one("canvas").toDataURL())];
        return [new Set(pictures).size, texts(".key span").slice(1, 4), texts(".states")[0].includes("refuge: seeking"), /^Tick \d+: (dog|sheep) \d+ [a-z]/.test(texts(".log div")[3])];
    "#;
    assert_eq!(
        drive(&desk, "replay.html", script),
        json!([2, ["obedient sheep", "selfish sheep", "volunteer sheep"], true, true])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn every_presets_replay_and_report_are_drawn_and_fit_a_phone_and_a_desktop() {
    let desk = Desk::new();
    // Chromium's window cannot be as narrow as a phone.
    let script = r#"
        const fits = async (width) => {
            document.body.style.width = `${width}px`;
            await sleep(50);
            return document.body.scrollWidth <= width;
        };
        set(".scrub", 20);
        const colours = (canvas) => new Set(new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size;
        return {
            fits: [await fits(360), await fits(1400)],
            painted: all("canvas").map((canvas) => colours(canvas) > 4),
            plots: all(".chart").filter((chart) => !chart.innerHTML.includes("NaN") && chart.querySelector("a[download]")).length > 0,
            key: texts(".key span").some((text) => text.startsWith("dog, with its id")),
        };
    "#;
    for (world, _) in sheepdog_env::World::presets() {
        desk.run(&format!("watch --world {world} --max-ticks 50"));
        let wanted =
            json!({ "fits": [true, true], "painted": [true, true], "plots": false, "key": true });
        assert_eq!(drive(&desk, "replay.html", script), wanted, "{world}");
        desk.run(&format!("eval --world {world} --trials 2 --max-ticks 50 --report report.html"));
        let wanted = json!({ "fits": [true, true], "painted": [true, true, true, true], "plots": true, "key": true });
        assert_eq!(drive(&desk, "report.html", script), wanted, "{world}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_suite_whose_dogs_and_sheep_grow_together_is_plotted_whole() {
    let desk = Desk::new();
    desk.run("eval tree swarm --world lama --trials 1 --max-ticks 20 --report report.html");
    let families = drive(
        &desk,
        "report.html",
        r#"return all(".chart").map((chart) => [...chart.querySelectorAll(".x")].map((it) => it.textContent));"#,
    );
    assert_eq!(families, json!([["5", "20", "50"], ["2", "5", "10"]]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_tournaments_report_has_its_tables_and_its_bracket() {
    let desk = Desk::new();
    desk.fetch("examples/cup.sexp", "cup.sexp");
    desk.run("tournament cup.sexp <b>=fetch sweep swarm random tree snowball planner strombom --max-ticks 60 --report cup.html");
    let script = r#"return [texts("td").includes("<b>"), all("main b").length, all(".bracket")[0].querySelectorAll(".match").length > 2, texts("h2").at(-1), texts(".winner")[0].startsWith("Won by")];"#;
    assert_eq!(
        drive(&desk, "cup.html", script),
        json!([true, 0, true, "Final classification", true])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn bars_end_where_their_intervals_do_and_timeouts_make_no_line() {
    let desk = Desk::new();
    desk.run("eval tree snowball random --dogs 1 --sheep 3 --trials 3 --max-ticks 900 --vary world.dogs.speed=2,3 --report report.html");
    let seen = drive(
        &desk,
        "report.html",
        r#"
        const bars = all(".bar").map((bar) => ["x1", "y1", "y2"].map((name) => Number(bar.getAttribute(name))));
        const intervals = [0, 1, 2].flatMap((dog) => data.variation.values.map(({ ticks }) => ticks[dog].interval)).filter(Boolean);
        // The axis's own marks say which value a height stands for.
        const marks = all(".y").map((mark) => [Number(mark.getAttribute("y")) - 4, Number(mark.textContent)]);
        const [[y0, v0], [y1, v1]] = [marks[0], marks.at(-1)];
        const isLinear = Math.abs((marks[1][1] - v0) / (v1 - v0) - (marks[1][0] - y0) / (y1 - y0)) < 0.01;
        const value = (y) => (isLinear ? v0 + ((v1 - v0) * (y - y0)) / (y1 - y0) : v0 * (v1 / v0) ** ((y - y0) / (y1 - y0)));
        const agree = bars.every(([, ...ends], at) => ends.every((y, end) => Math.abs(value(y) / intervals[at][end] - 1) < 0.005));
        return [bars.length, new Set(bars.map(([x]) => x)).size, agree,
            all(".none-finished").length, all(".series").map((line) => line.getAttribute("d").includes("L"))];
        "#,
    );
    assert_eq!(seen, json!([4, 4, true, 2, [true, true, false]]));
}

#[test]
#[ignore = "needs Chromium"]
fn keys_zoom_and_follow_work_and_the_end_says_why() {
    let desk = Desk::new();
    desk.run("watch swarm --world robotarium");
    let script = r#"
        const tick = () => Number(one(".clock").textContent.match(/\d+/)[0]);
        const press = (key) => (document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })), tick());
        set(".scrub", 50);
        await sleep(300);
        const ticks = [tick(), press("ArrowRight"), press("ArrowLeft"), press("ArrowLeft")];
        const pictures = [["zoom", 1], ["zoom", 4], ["follow", "flock"], ["follow", 0]].map(([name, value]) => (set(`[name=${name}]`, value), one("canvas").toDataURL()));
        press(" ");
        const button = one(".play").textContent;
        set(".scrub", 1e6);
        return [ticks, new Set(pictures).size, button, texts(".why")[0].split(", ")[1], texts(".key span").filter((it) => /heading|has held/.test(it)).length];
    "#;
    let why = "with every sheep in the goal for 300 ticks in a row.";
    assert_eq!(drive(&desk, "replay.html", script), json!([[50, 51, 50, 49], 4, "Pause", why, 2]));
}

#[test]
#[ignore = "needs Chromium"]
fn pages_say_why_a_game_went_on_and_call_nothing_won_that_was_not() {
    let desk = Desk::new();
    desk.run("watch swarm --world robotarium");
    let seen =
        drive(&desk, "replay.html", r#"set(".scrub", 1e6); return one(".game").textContent;"#);
    let caption = seen.as_str().unwrap();
    assert!(caption.contains("then held for 299 more") && !caption.contains("Won"), "{caption}");

    desk.run("tournament round-robin a=fetch b=fetch --max-ticks 9 --report cup.html");
    let seen = drive(&desk, "cup.html", r#"return one(".winner").textContent;"#);
    assert!(seen.as_str().unwrap().ends_with("came first by lot."), "{seen}");

    desk.run("eval fetch --no-baselines --dogs 1 --sheep 3 --trials 1 --max-ticks 9 --report lost.html --tracks own.csv");
    assert_eq!(drive(&desk, "lost.html", r#"return all(".best").length;"#), 0);
    desk.run("watch --tracks own.csv");
    assert_eq!(drive(&desk, "replay.html", r#"return texts("h2 small");"#), json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_groups_worst_trial_is_that_of_all_its_runs() {
    let desk = Desk::new();
    desk.run("eval --group both=tree,random --no-baselines --dogs 1 --sheep 3 --trials 2 --max-ticks 400 --report report.html");
    let seen = drive(
        &desk,
        "report.html",
        r#"return all(".replay")[1].querySelector(".name").textContent;"#,
    );
    assert_eq!(seen, "random");
}

#[test]
#[ignore = "needs Chromium"]
fn a_fits_report_has_its_verdict_first_and_draws_no_sheep_that_is_not_heard_from() {
    let desk = Desk::new();
    desk.fetch("tests/data/release-3/fit-start.toml", "start.toml");
    let is_logged = |row: &&str| {
        !row.contains(",sheep,2,")
            || row.split(',').nth(1).is_some_and(|it| it.parse::<f64>().unwrap() < 6.0)
    };
    desk.write(
        "tracks.csv",
        Vec::from_iter(include_str!("../data/release-3/tracks.csv").lines().filter(is_logged))
            .join("\n"),
    );
    let said = desk.run("fit tracks.csv --world start.toml --out fitted.toml --report fit.html");
    let seen = drive(
        &desk,
        "fit.html",
        r#"
        const heard = (game) => {
            const view = new FieldView(data.replays[0], game);
            return [0, view.last].map((tick) => Object.assign(view, { tick }).isHeard(view.dogs + 1));
        };
        return { verdict: one("h1").textContent, headings: texts("th"), names: texts(".name"), heard: data.replays[0].games.map(heard) };
    "#,
    );
    assert_eq!(seen["verdict"], said.lines().next().unwrap());
    assert!(seen["headings"].as_array().unwrap().contains(&json!("speed, m/s")), "{seen}");
    assert_eq!(seen["names"][1], "fitted, set back every 5 s");
    assert_eq!(seen["heard"], json!([[true, false], [true, false]]));
}

#[test]
#[ignore = "needs Chromium"]
fn a_map_has_its_scale_its_north_and_its_names_and_no_number_is_on_the_wrong_dog() {
    let desk = Desk::new();
    desk.write("map.geojson", crate::paddocks::MAP);
    desk.run("import map.geojson --goal yard --out map.toml");
    desk.run("watch swarm --world map.toml --dogs 12 --sheep 20 --max-ticks 30");
    let script = r#"
        const [replay] = data.replays, view = new FieldView(replay, replay.games[0]);
        view.draw(0, { zoom: 1, follow: "field", pan: [0, 0] });
        const words = view.written.map((it) => it[3]), numbers = view.written.filter((it) => /^\d+$/.test(it[3]));
        const nearest = ([x, y]) => [...Array(12).keys()].sort((a, b) => [a, b].map((it) => Math.hypot(view.position(it, 0)[0] - x, view.position(it, 0)[1] - y)).reduce((a, b) => a - b))[0];
        return [words.some((it) => /^\d+ m$/.test(it)), words.includes("N"), words.includes("Yard"), numbers.length > 0, numbers.every((it) => nearest(it) + 1 == it[3])];
    "#;
    assert_eq!(drive(&desk, "replay.html", script), json!([true, true, true, true, true]));
}

#[test]
#[ignore = "needs Chromium"]
fn only_a_zoomed_picture_is_dragged_keys_outlive_a_click_and_the_hold_is_counted() {
    let desk = Desk::new();
    desk.run("watch swarm --world robotarium");
    let script = r#"
        const fire = (node, type, more) => node.dispatchEvent(new PointerEvent(type, { bubbles: true, ...more }));
        const picture = () => one("canvas").toDataURL();
        const drag = () => ["pointerdown", "pointermove", "pointerup"].forEach((type) => fire(one("canvas"), type, { buttons: 1, movementX: 40 }));
        set(".scrub", data.replays[0].games[0].outcome.ticks + 41);
        const seen = [1, 4].flatMap((zoom) => {
            const before = (set("[name=zoom]", zoom), picture());
            return [(drag(), picture() === before), (fire(one("canvas"), "dblclick"), picture() === before)];
        });
        const box = one("[type=checkbox]");
        fire(box, "pointerdown");
        box.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
        return [seen, texts(".status")[0]];
    "#;
    assert_eq!(
        drive(&desk, "replay.html", script),
        json!([[true, true, false, true], "5 of 5 in, held for 43 of 300"])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn sheep_in_messages_have_numbers_log_axes_say_so_and_controls_cover_no_heading() {
    let desk = Desk::new();
    desk.run("eval rescuer --no-baselines --world evacuation --dogs 3 --sheep 4,200 --trials 2 --report report.html");
    let script = r#"
        const replay = data.replays.at(-1), [game] = replay.games, view = new FieldView(replay, game);
        view.draw(game.minds.messages[0].tick, { zoom: 1, follow: "field", pan: [0, 0], messages: true });
        return [view.written.some((it) => Number(it[3]) > 3), texts(".chart text").includes("sheep (log scale)"), [...new Set(all(".controls").map((it) => getComputedStyle(it).position))]];
    "#;
    assert_eq!(drive(&desk, "report.html", script), json!([true, true, ["static"]]));
}

#[test]
#[ignore = "needs Chromium"]
fn walkers_lawns_and_later_goals_are_drawn_and_counted() {
    let desk = Desk::new();
    desk.fetch_tree("examples", "examples");
    desk.write(
        "all.toml",
        "base = 'examples/room/lawn.toml'\ngoal.then = [{ circle = [1.2, 4, 0.7] }]",
    );
    desk.run("eval swarm --no-baselines --world all.toml --trials 1 --report report.html");
    let script = r#"
        const [replay] = data.replays, [game] = replay.games, view = new FieldView(replay, game);
        const middle = (shape) => [0, 1].map((axis) => shape.reduce((sum, at) => sum + at[axis], 0) / shape.length);
        const ink = (tick, place) => {
            view.draw(tick, { zoom: 1, follow: "field", pan: [0, 0] });
            const [x, y] = place().map((along, axis) => (along - view.shown[axis]) / view.shown[2] * view.canvas.width);
            const colour = '#' + [...view.pen.getImageData(x, y, 1, 1).data.slice(0, 3)].map((it) => it.toString(16).padStart(2, "0")).join("");
            return Object.keys(INK).find((key) => INK[key] === colour);
        };
        const [walker, lawn, first] = [() => [view.walks[0] / 50, view.walks[1] / 50], () => middle(replay.ground.keep_out[0]), () => middle(replay.ground.goal)];
        return [ink(0, walker), ink(0, lawn), ink(0, first), ink(view.last, first), new Set(texts(".key span").filter((it) => /walker|later|keep out/.test(it))).size, texts("th").slice(-2)];
    "#;
    let headings = ["sheep in a keep-out area", "walkers touched"];
    assert_eq!(
        drive(&desk, "report.html", script),
        json!(["walker", "keepOut", "goal", "grass", 3, headings])
    );
}
