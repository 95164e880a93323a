"""Our objects behave as Python's do, and nothing is swapped without a word."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
import sheepdog

TINY = {"env": {"rows": 32}, "run": {"evaluation_trials": 1}, "progress": False}
FRAME = [[0, 50], [0, 20]], [[80, 20], [70, 90]]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def copied(thing):
    return pickle.loads(pickle.dumps(thing))


def test_a_loaded_dog_owns_its_weights_and_its_world(tmp_path, monkeypatch):
    run = sheepdog.train("run", world="lama", steps=500, **TINY)
    dog, seen = sheepdog.load("run"), sheepdog.SheepdogEnv(world="lama").reset(seed=0)[0]
    logits = sheepdog.load("run").logits(seen)["angle"]
    sheepdog.train("run", world="lama", steps=500, seed=1, force=True, **TINY)
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    for each in [dog, copied(dog), run.dog, sheepdog.load(copied(run))]:
        assert (each.logits(seen)["angle"] == logits).all()
        move = each.team().act([[-30, -30]], [[-40, -40]])
        assert np.hypot(*(move[0] + 30)) <= 0.24
        assert sheepdog.compare([each, "tree"], max_ticks=5, trials=1).summary["world"] == "lama"


def test_a_team_needs_a_map():
    with pytest.raises(ValueError, match="field.fences.*no map"):
        sheepdog.load("champion-farm").team()
    assert (
        sheepdog.load("champion-farm").team({"dogs.speed": {"between": [1, 3]}}).act(*FRAME).any()
    )


def test_a_dog_with_a_scale_of_its_own_plays_alike_everywhere():
    keys = TINY | {"env": {"rows": 32, "unit": 9, "action_repeat": 2}}
    dog = sheepdog.train("run", world="strombom", steps=3e4, **keys).dog
    games = {"dogs": 1, "sheep": 5, "trials": 2, "max_ticks": 2000}
    both = sheepdog.compare({"a": sheepdog.load("run", "greedy"), "b": dog.actions}, **games)
    ends = [(each["ticks"], each["score"]) for each in both.records]
    assert ends[:2] == ends[2:]
    env = sheepdog.SheepdogEnv(**dog.settings)
    seen = env.reset(seed=0)[0]
    assert dog.teacher(env)().tolist() == dog.actions(seen).tolist()
    env.step(dog.actions(seen))
    assert env.game.tick == 2


def test_an_environment_has_the_trainers_reward():
    words = [sys.executable, "-m", "sheepdog", "train", "--print-config", "--world", "lama"]
    config = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    lines = config.split("[reward]\n")[1].split("\n\n")[0].splitlines()
    weights = {
        key: float(value) for key, value in (line.split("#")[0].split(" = ") for line in lines)
    }
    rewards = []
    for reward in [None, weights]:
        env = sheepdog.SheepdogVectorEnv(4, 2, world="lama", reward=reward)
        env.reset(seed=0)
        rewards.append([env.step(np.zeros((4, 3)))[1].tolist() for _ in range(30)])
    assert rewards[0] == rewards[1]


def test_each_seed_and_each_field_gives_a_layout_other_noise():
    env = sheepdog.SheepdogVectorEnv(2, world="lama")
    env.reset(seed=0)

    def ends(seed, layout):
        env.reset(seed=seed, options={"layout": layout})
        env.step(np.zeros((2, 3)))
        return [game.sheep[0, 0] for game in env.games]

    for layout in [{"sheep": [[20, 20]], "dogs": [[0, 0]]}, env.games[0]]:
        played = [ends(seed, layout) for seed in (3, None, 9, 3, None)]
        assert len(set(np.ravel(played[:3]))) == 6
        assert played[3:] == played[:2]


def test_what_we_hand_out_works_in_other_threads_and_processes(tmp_path):
    env = sheepdog.SheepdogEnv()
    env.reset(seed=0)
    team, teacher = sheepdog.load("swarm").team(), sheepdog.load("tree").teacher(env)
    team.act(*FRAME)
    with ThreadPoolExecutor(4) as pool:
        assert len(list(pool.map(lambda _: team.act(*FRAME), range(100)))) == 100
        assert pool.submit(teacher).result().tolist() == copied(teacher)().tolist()
    twin = copied(team)
    assert all((twin.act(*FRAME) == team.act(*FRAME)).all() for _ in range(100))

    game = {"dogs": 1, "sheep": 2, "max_ticks": 9}
    results = sheepdog.compare([lambda seen: np.zeros((1, 3)), "tree"], trials=1, **game)
    replay = sheepdog.watch("tree", **game)
    for thing, save, name in [
        (results, "save_csv", "csv"),
        (results, "save_report", "html"),
        (replay, "save", "gif"),
    ]:
        getattr(thing, save)(f"a.{name}")
        getattr(copied(copied(thing)), save)(f"b.{name}")
        assert (tmp_path / f"a.{name}").read_bytes() == (tmp_path / f"b.{name}").read_bytes()
        assert repr(copied(thing)) == repr(thing)


def test_a_later_frame_may_have_more_sheep():
    team, sheep = sheepdog.load("fetch").team(), [[60, 50], [99, 5], [70, 70]]
    for count in (0, 1, 3, 2):
        assert np.isfinite(team.act([[55, 50]], sheep[:count])).all()


@pytest.mark.parametrize("far", [1e6, 1e30, 1e308, np.inf])
def test_an_enormous_position_is_played_or_refused(far):
    for dog in ["champion-lama", "search:champion-lama", "planner"]:
        team = sheepdog.load(dog).team("lama")
        # An infinite position, like NaN, means that the sheep was not seen.
        if far < 1e7 or far == np.inf:
            assert np.isfinite(team.act([[0, 0]], [[far, 0], [20, 20]])).all()
        else:
            with pytest.raises(ValueError, match="position|sheep"):
                team.act([[0, 0]], [[far, 0], [20, 20]])


def test_make_vec_takes_a_limit_in_steps():
    env = gymnasium.make_vec("Sheepdog-v2", 2, max_episode_steps=5, world="lama")
    env.reset(seed=0)
    assert [env.step(np.zeros((2, 3)))[3].all() for _ in range(10)] == ([False] * 4 + [True]) * 2
    assert env.unwrapped._core.most_steps() == 5
    assert sheepdog.SheepdogEnv(world="lama", max_ticks=12, action_repeat=5)._core.most_steps() == 3


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the address space")
def test_too_many_beliefs_raise_rather_than_abort():
    script = (
        "import resource, sheepdog; resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))\n"
        "sheepdog.SheepdogVectorEnv(20000, dogs=100, sheep=2000, world='farm')"
    )
    ended = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=False
    )
    assert "MemoryError" in ended.stderr


def test_worlds_and_names_as_people_write_them(tmp_path):
    (tmp_path / "mine.toml").write_text("dogs.noise = 0.5", "utf-8")
    keys = {"base": "mine.toml", "dogs": {"speed": 3}, "dogs.sight": 4}
    world = str(sheepdog.SheepdogEnv(world=keys)._core.settings.world)
    assert all(line in world for line in ["noise = 0.5", "speed = 3", "sight = 4"])
    with pytest.raises(ValueError, match="dogs.speed is given twice"):
        sheepdog.SheepdogEnv(world=keys | {"dogs.speed": 1})
    with pytest.raises(ValueError, match="two dogs are named '<lambda>'"):
        sheepdog.compare([lambda seen: seen, lambda seen: seen])


def test_the_progress_bar_is_resized_as_a_notebook_needs(monkeypatch):
    totals = []

    class Bar(sheepdog._train.tqdm):
        def reset(self, total=None):
            totals.append(total)
            super().reset(total)

    monkeypatch.setattr(sheepdog._train, "tqdm", Bar)
    sheepdog.train("run", steps=1000, **TINY)
    assert totals == [1000]
