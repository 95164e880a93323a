import csv
import json
import signal
import subprocess
import sys

import numpy as np
import pandas
import pytest
import sheepdog

TINY = {"env": {"rows": 32}, "run": {"evaluation_trials": 2}}
TINY_FLAGS = "--set env.rows=32 --set run.evaluation_trials=2"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(words, lines=None):
    words = [sys.executable, "-m", "sheepdog", *words.split()]
    return subprocess.run(words, input=lines, capture_output=True, text=True, check=True).stdout


def my_policy(observations):
    return np.zeros((len(observations), 3))


def test_train_compare_and_watch_equal_the_command_line(tmp_path):
    game, flags = {"world": "flock", "dogs": 2, "sheep": 20}, "--world flock --dogs 2 --sheep 20"
    seen = []
    run = sheepdog.train(out="runs/a", steps=2e4, callback=seen.append, **game, **TINY)
    command(f"train --out runs/b --steps 2e4 {flags} {TINY_FLAGS} --no-comparison")
    dogs = [(tmp_path / "runs" / name / "best.safetensors").read_bytes() for name in "ab"]
    assert dogs[0] == dogs[1]
    assert run.complete and seen[-1].steps == run.steps >= 2e4 and seen[-1].ratio == run.ratio

    names = ["runs/a", "champion", "snowball"]
    results = sheepdog.compare([*names, my_policy], trials=3, max_ticks=700, **game)
    command(f"eval {' '.join(names)} {flags} --trials 3 --max-ticks 700 --csv theirs.csv")
    results.save_csv("ours.csv")
    ours, theirs = (
        (tmp_path / name).read_text("utf-8").splitlines() for name in ("ours.csv", "theirs.csv")
    )
    assert ours[: len(theirs)] == theirs and len(ours) == len(theirs) + 3
    table = pandas.DataFrame(results.records)
    assert table.ticks.tolist() == [int(row["ticks"]) for row in csv.DictReader(ours)]
    assert "my_policy" in repr(results) and "<pre>" in results._repr_html_()
    results.save_report("report.html")
    assert "my_policy" in (tmp_path / "report.html").read_text("utf-8")

    replay = sheepdog.watch([run, my_policy], max_ticks=700, out="replay.gif", **game)
    assert [each["ticks"] for each in replay.records] == table.ticks[[0, 9]].tolist()
    assert replay._repr_html_().startswith("<iframe")
    assert (tmp_path / "replay.gif").read_bytes().startswith(b"GIF")
    with pytest.raises(ValueError, match="end its name in"):
        replay.save("runs/a/best.safetensors")


def test_act_gives_the_moves_of_play():
    env = sheepdog.SheepdogParallelEnv(2, 9, 4, action="move")
    env.reset(seed=3)
    team, teacher = sheepdog.load("champion").team(black=4), sheepdog.load("tree").teacher(env)
    start = {
        "type": "start",
        "protocol": 1,
        "id": 2,
        "dogs": 2,
        "sheep": 9,
        "task": "advanced",
        "black": 4,
    }
    lines, moves = [start], []
    for tick in range(80):
        dogs, sheep = env.game.dogs, env.game.sheep[: 9 - (tick % 7 == 6)]
        lines.append({"type": "view", "tick": tick, "dogs": dogs.tolist(), "sheep": sheep.tolist()})
        moves.append(team.act(dogs, sheep)[1].tolist())
        env.step(teacher())
    replies = command("play champion", "\n".join(map(json.dumps, lines))).splitlines()
    assert moves == [json.loads(reply)["move"] for reply in replies[1:]]

    dogs[0] = np.nan
    assert np.isnan(team.act(dogs, sheep)).tolist() == [[True, True], [False, False]]
    assert np.isnan(team.act(dogs * 50, sheep)).all()
    team.reset()
    with pytest.raises(ValueError, match="far outside"):
        team.act(dogs * 50, sheep)


@pytest.mark.parametrize("world", ["trials", "farm", "evacuation"])
def test_a_learned_dogs_actions_play_as_the_dog_does(world):
    dog = sheepdog.load("champion" if world == "trials" else f"champion-{world}", "greedy")
    ours, theirs = (
        sheepdog.compare(
            {"x": each}, world=world, dogs=1, sheep=5, trials=2, baselines=False
        ).records
        for each in (dog, dog.actions)
    )
    assert ours == theirs

    env = sheepdog.SheepdogEnv(**dog.settings)
    seen, info = env.reset(seed=0)
    logits = dog.logits(seen)
    assert [each.argmax() for each in logits.values()] == dog.actions(seen).tolist()
    assert np.isfinite(logits["candidate"]).tolist() == info["action_mask"][0].astype(bool).tolist()


@pytest.mark.parametrize("action", ["spot", "move"])
@pytest.mark.parametrize(
    ("dog", "world"),
    [
        ("snowball", "trials"),
        ("lama2024", "lama"),
        ("rescuer", "evacuation"),
        ("champion", "flock"),
    ],
)
def test_any_dog_finishes_games_in_an_environment(dog, world, action):
    env = sheepdog.SheepdogVectorEnv(4, 2, 3, world=world, action=action)
    env.reset(seed=0)
    teacher = sheepdog.load(dog).teacher(env)
    assert any(env.step(teacher())[2].any() for _ in range(1000))


def test_a_policy_is_told_its_masks_dogs_and_games_and_may_raise():
    def remembering(observations, info):
        assert info.mask[:, 0].all()
        for game, dog, tick in zip(info.game, info.dog, info.tick, strict=True):
            calls.setdefault((game, dog), []).append(tick)
        return my_policy(observations)

    calls = {}
    sheepdog.compare([remembering, "tree"], dogs=2, sheep=3, trials=2, max_ticks=4)
    assert calls == {(game, dog): [0, 1, 2, 3] for game in (0, 1) for dog in (0, 1)}
    calls = {}
    ends = sheepdog.evaluate(remembering, trials=1, max_ticks=2)
    assert len({game for game, _ in calls}) == len(ends) and all(
        each == [0, 1] for each in calls.values()
    )
    with pytest.raises(ZeroDivisionError):
        sheepdog.watch(lambda _: 1 / 0)


def test_ctrl_c_saves_and_raises_and_a_callback_can_stop(tmp_path):
    def interrupt(progress):
        if progress.steps > 0 and not sent:
            sent.append(signal.raise_signal(signal.SIGINT))

    # A job that a shell starts in the background ignores Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sent = []
    with pytest.raises(KeyboardInterrupt):
        sheepdog.train("run", steps=1e9, callback=interrupt, **TINY)
    resumed = sheepdog.train("run", resume=True, callback=lambda _: False)
    assert resumed.steps > 0 and not resumed.complete
    with pytest.raises(ValueError, match="did you mean `ppo.clip`"):
        sheepdog.train("other", ppo={"clp": 0.1})


def test_a_search_is_compared_with_its_network_alone():
    results = sheepdog.compare(["search:4:champion", "fetch"], dogs=1, sheep=2, trials=2)
    overall = results.summary["overall"]
    assert [row["name"] for row in overall] == ["search:4:champion", "fetch", "champion"]
    assert all(row["ms_per_tick"] > 0 for row in overall)
