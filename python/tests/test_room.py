"""People, late frames, new goals, the status and the log: in the package, in dog.py and in C."""

import os
import pickle
import runpy
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import sheepdog

ROOT = Path(__file__).parents[2]
ROOM = ROOT / "examples/worlds/turtlebot3.toml"
LIBRARY = ROOT / "target/release/libsheepdog_c.a"


class Game:
    """Wheels with no lag, among sheep that flee from within `reach`."""

    def __init__(self, reach=0.7, stiffness=0.03):
        self.stiffness = stiffness
        self.poses = np.array([[0.4, 1.0, 0.0], [0.4, 2.0, 0.0], [0.4, 3.0, 0.0]])
        self.sheep, self.reach = np.array([2.6 + 1j, 3.2 + 1.6j, 3.9 + 1.1j, 4 + 2.4j]), reach
        self.random, self.seconds = np.random.default_rng(0), 0.0

    def dogs(self):
        return self.poses[:, :2] @ [1, 1j] + 0.05 * np.exp(1j * self.poses[:, 2])

    def frame(self):
        return self.poses.copy(), np.stack([self.sheep.real, self.sheep.imag], 1)

    def step(self, speeds, ticks=1):
        for _ in range(ticks):
            away, heading = self.sheep[:, None] - self.dogs(), self.poses[:, 2]
            steps = (away / abs(away) * self.stiffness * (self.reach - abs(away)).clip(0)).sum(1)
            steps += self.random.normal(0, 0.003, (4, 2)) @ [1, 1j]
            to = self.sheep + steps * 0.011 / np.maximum(abs(steps), 0.011)
            self.sheep = to.real.clip(0.51, 4.49) + 1j * to.imag.clip(0.51, 3.49)
            ways = [speeds[:, 0] * np.cos(heading), speeds[:, 0] * np.sin(heading), speeds[:, 1]]
            self.poses += 0.1 * np.stack(ways, 1)
            self.seconds += 0.1

    def play(self, team, **options):
        for _ in range(4000):
            self.step(team.drive(*self.frame(), **options))
            yield
            if team.status["finished"]:
                return
        pytest.fail("the flock was not held")


@pytest.fixture(params=["package", "file"])
def make(request, tmp_path):
    return maker(request.param, tmp_path)


def maker(kind, folder):
    def make(world=ROOM, **options):
        if kind == "package":
            return sheepdog.load("collie").team(world, **options)
        sheepdog.load("collie").export(folder / "dog.py", world=world)
        return runpy.run_path(folder / "dog.py")["Team"](**options)

    return make


def test_robots_go_round_a_person_and_say_so(make):
    game, team, said = Game(), make(), set()
    for _ in game.play(team, avoid=[[1.3, 2.6, 0.3], [1.6, 0.5, 0.2], [np.nan, 0, 1]]):
        assert abs(game.dogs() - (1.3 + 2.6j)).min() > 0.3 + 0.175
        said |= {it["doing"] for it in team.status["robots"]}
    assert {"herding", "giving way", "standing clear"} <= said


@pytest.mark.parametrize(
    "goal",
    [
        {"circle": [4, 3, 0.7]},
        {"rectangle": [3.2, 0, 5, 1.7]},
        {"polygon": [[3.2, 0.6], [3.2, 2], [4.5, 2], [4.5, 0.6]]},
    ],
)
def test_a_goal_is_set_in_mid_game_and_a_bad_one_changes_nothing(make, goal):
    game, team = Game(), make()
    list(game.play(team))
    for bad in [
        {"circle": [1, 1]},
        {"circle": [50, 50, 1]},
        {"circle": [2.5, 2.8, 0.1]},
        {"oval": [1]},
        "pen",
    ]:
        with pytest.raises(ValueError, match="the goal"):
            team.set_goal(bad)
    assert team.status["finished"]
    team.set_goal(goal)
    assert not team.status["finished"] and len(list(game.play(team))) > 100
    assert game.sheep.real.min() > 3.2


def test_later_goals_follow_by_themselves(make):
    game = Game()
    list(game.play(make({"base": str(ROOM), "goal.then": [{"circle": [3.8, 1.2, 0.7]}]})))
    assert abs(game.sheep - (3.8 + 1.2j)).max() < 0.7


def test_both_agree_on_late_and_uneven_frames_and_on_a_new_goal(tmp_path):
    game, teams = Game(), [maker(it, tmp_path)() for it in ("package", "file")]
    for frame in range(300):
        for team in teams * (frame == 100):
            team.set_goal({"circle": [4, 3, 0.7]})
        if frame == 150:
            teams.append(pickle.loads(pickle.dumps(teams[0])))
        speeds = [
            it.drive(*game.frame(), time=1e9 + game.seconds, avoid=[[2, 1, 0.2]]) for it in teams
        ]
        assert np.allclose(speeds, speeds[0], atol=1e-5)
        game.step(speeds[0], [1, 3, 0, 1, 2][frame % 5])
    assert teams[0].status["robots"] == teams[1].status["robots"]
    assert teams[0].status["sheep"] == pytest.approx(teams[1].status["sheep"])


@pytest.mark.parametrize("part", [0.5, 1, 2])
def test_the_status_gives_the_sheeps_reach_within_half_a_minute(make, part):
    game, team = Game(0.7 * part, 0.03 / part), make()
    assert team.status["sheep"]["reach"] is None
    for _ in range(300):
        game.step(team.drive(*game.frame()))
    assert team.status["sheep"]["reach"] == pytest.approx(part, rel=0.3)
    assert ("as the briefing says," in team.status["sheep"]["note"]) == (part != 1)


def test_a_log_goes_through_fit_and_spoils_no_other_file(make, tmp_path):
    log, other = tmp_path / "run.csv", tmp_path / "other.csv"
    team = make(log=log)
    for _ in range(3):
        team.reset()
        list(Game(0.55).play(team))
    start = {"base": str(ROOM), "sheep.fear_radius": {"between": [0.3, 1.5]}}
    fit = sheepdog.fit(log, start)
    assert fit.values["sheep.fear_radius"] == pytest.approx(0.55, rel=0.1)
    other.write_text("mine\n")
    with pytest.raises(ValueError, match="not a team's log"):
        make(log=other)
    assert other.read_text() == "mine\n"


@pytest.mark.skipif(
    not (LIBRARY.exists() and shutil.which("valgrind")), reason="needs the C library and valgrind"
)
def test_a_c_program_drives_as_the_package_does_and_refuses_bad_files(tmp_path):
    program, file = tmp_path / "robot", tmp_path / "room.dog"
    source = ["-Wall", "-Werror", "-I", ROOT / "runtime/c", ROOT / "examples/robot.c"]
    subprocess.run(["cc", *source, LIBRARY, "-lm", "-o", program], check=True)
    world = {"base": str(ROOM), "field.keep_out": [{"circle": [2.3, 0.3, 0.1]}]}
    sheepdog.load("collie").export(file, "c", world)
    game, team, lines, speeds = Game(), sheepdog.load("collie").team(world), [], []
    while not team.status["finished"] and len(lines) < 4000:
        poses, sheep = game.frame()
        lines.append(" ".join(map(str, [game.seconds, *poses.flat, 4, *sheep.flat])))
        speeds.append(team.drive(poses, sheep, time=game.seconds))
        game.step(speeds[-1])

    def run(path):
        valgrind = [
            "valgrind",
            "-q",
            "--leak-check=full",
            "--errors-for-leak-kinds=definite,indirect",
            "--error-exitcode=9",
        ]
        return subprocess.run(
            [*valgrind, program, path, "3"],
            input="\n".join(lines),
            capture_output=True,
            text=True,
            check=False,
        )

    played = run(file)
    assert played.returncode == 0 and '"finished":true' in played.stderr, played.stderr
    assert np.allclose(np.array(played.stdout.split(), float), np.ravel(speeds), atol=1e-9)
    whole = file.read_bytes()
    for damaged in [b"", whole[:5000], whole.replace(b"0.5", b"0.6", 1), os.urandom(99)]:
        file.write_bytes(damaged)
        assert run(file).returncode == 1
    assert run(tmp_path / "absent").returncode == 1
