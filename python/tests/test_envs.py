import copy
import multiprocessing
import pickle
import threading
import time

import gymnasium
import numpy as np
import pytest
import sheepdog
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from pettingzoo.test.parallel_test import parallel_api_test
from pettingzoo.test.seed_test import parallel_seed_test

KINDS = pytest.mark.parametrize("action", ["spot", "move"])
WORLDS = pytest.mark.parametrize("world", sheepdog.PRESETS)
DRIVE = [0, 0, 0]


@KINDS
@WORLDS
def test_gymnasium_accepts_the_single_env(action, world):
    env = gymnasium.make("Sheepdog-v2", world=world, action=action, render_mode="rgb_array")
    check_env(env.unwrapped)


@KINDS
@WORLDS
@pytest.mark.filterwarnings("ignore:the reset option 'options'")
def test_pettingzoo_accepts_the_parallel_env(action, world):
    def make():
        return sheepdog.SheepdogParallelEnv(3, 20, 5, world=world, action=action, max_ticks=60)

    parallel_api_test(make(), num_cycles=200)
    parallel_seed_test(make)


@KINDS
def test_the_vector_env_equals_single_ones_over_whole_episodes(action):
    settings = {"sheep": 1, "action": action, "max_ticks": 95}
    seeds = list(range(10, 16))
    vector = gymnasium.make_vec("Sheepdog-v2", len(seeds), **settings)
    singles = [sheepdog.SheepdogEnv(**settings) for _ in seeds]
    starts = [env.reset(seed=seed)[0] for env, seed in zip(singles, seeds)]
    assert np.array_equal(vector.reset(seed=seeds)[0], starts)
    vector.action_space.seed(0)

    playing, endings = set(range(len(seeds))), set()
    while playing:
        actions = [DRIVE] * len(seeds) if action == "spot" else vector.action_space.sample()
        seen, rewards, terminated, truncated, infos = vector.step(actions)
        for row in sorted(playing):
            own, *results, _ = singles[row].step(actions[row])
            assert results == [rewards[row], terminated[row], truncated[row]]
            if terminated[row] or truncated[row]:
                assert np.array_equal(own, infos["final_obs"][row])
                assert infos["final_info"]["ticks"][row] == singles[row].game.tick
                playing.remove(row)
                endings.add(bool(terminated[row]))
            else:
                assert np.array_equal(own, seen[row])
    assert endings == ({True, False} if action == "spot" else {False})


def test_a_teams_rows_equal_the_parallel_env():
    vector = sheepdog.SheepdogVectorEnv(4, dogs=2, sheep=9, max_ticks=50)
    team = sheepdog.SheepdogParallelEnv(2, 9, max_ticks=50)
    vector.reset(seed=[1, 2])
    team.reset(seed=2)
    assert team.state_space.contains(team.state())
    assert np.array_equal(vector.state()[1], team.state())
    while team.agents:
        _, rewards, *_, infos = vector.step([DRIVE] * 4)
        seen, own, *_ = team.step(dict.fromkeys(team.agents, DRIVE))
        assert list(own.values()) == rewards[2:].tolist()
    assert np.array_equal(seen["dog_2"], infos["final_obs"][3])


def test_a_layout_is_played_and_can_be_read_back():
    env = sheepdog.SheepdogEnv(render_mode="rgb_array")
    layout = {"sheep": [[60, 50], [53, 54]], "black": 1}
    _, info = env.reset(options={"layout": layout})
    assert env.game.sheep.tolist() == layout["sheep"]
    assert env.game.dogs.tolist() == [[0, 50]]
    assert env.game.reward_terms["tree"] == 10
    assert env.game.reward_terms["white_at_risk"] == 3
    assert info["action_mask"][0].tolist() == [1] + [0] * 11
    assert env.action_masks().tolist() == [1] + [0] * 11 + [1] * 22
    assert env.render()[250, 300].sum() < 100
    assert env.render()[270, 265].sum() > 700


def test_an_empty_slot_means_the_first_sheep():
    def after(slot):
        env = sheepdog.SheepdogEnv(sheep=1)
        env.reset(seed=0)
        return [env.step([slot, 3, 2])[1] for _ in range(90)]

    assert after(11) == after(0)
    assert len(set(after(0))) > 1


@pytest.mark.parametrize(
    ("kind", "action", "message"),
    [
        ("spot", [0, 0], "shape"),
        ("spot", [12, 0, 0], "out of range"),
        ("spot", [0, -1, 0], "out of range"),
        ("spot", [0.5, 0, 0], "whole numbers"),
        ("move", [np.nan, 0], "NaN"),
        ("move", [0, 1.5], "out of range"),
    ],
)
def test_a_bad_action_says_what_is_wrong(kind, action, message):
    env = sheepdog.SheepdogEnv(action=kind)
    env.reset()
    with pytest.raises(ValueError, match=message):
        env.step(action)
    assert env.game.tick == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dogs": 0}, "1 to 1000 dogs"),
        ({"dogs": 3}, "multiple of 3"),
        ({"sheep": 5, "black": 6}, "6 black sheep"),
        ({"observation": "v0"}, "no observation"),
        ({"action": "fly"}, "'spot', 'velocity' or 'move'"),
    ],
)
def test_a_bad_setting_says_what_is_wrong(settings, message):
    with pytest.raises(ValueError, match=message):
        sheepdog.SheepdogVectorEnv(4, **settings)


def test_other_threads_run_during_a_step():
    fields = sheepdog.SheepdogVectorEnv(256, sheep=2000)._core.fields
    stepper = threading.Thread(target=fields.step, args=[np.zeros((256, 3), "f"), False])
    stepper.start()
    # The fields are borrowed for the whole step, so only a thread that runs then is refused.
    with pytest.raises(RuntimeError, match="borrowed"):
        while stepper.is_alive():
            fields.episodes()
            time.sleep(0.0001)
    stepper.join()


def test_evaluate_writes_the_csv_of_sheepdog_eval(tmp_path):
    def drive(observations):
        return np.zeros((len(observations), 3))

    (tmp_path / "in.jsonl").write_text(
        '{"name": "a/0", "task": "basic", "dogs": 2, "sheep": [[55, 50]]}\n'
        '{"name": "a/1", "task": "basic", "dogs": 2, "sheep": [[99, 99]]}\n'
        '{"name": "a/2", "task": "basic", "dogs": 2, "sheep": [[9, 9]]}\n'
    )
    out = tmp_path / "out.csv"
    ends = sheepdog.evaluate(drive, tmp_path / "in.jsonl", out, name="=x", max_ticks=60)
    assert 30 < ends["a/0"].tick < 60
    rows = [line.split(",") for line in out.read_text("utf-8").splitlines()]
    assert [row[10] for row in rows] == ["max_ticks", "60", "60", "60"]
    assert len({row[9] for row in rows}) == 4
    assert [",".join(row[:9]) for row in rows] == [
        "trial,player,finished,ticks,score,illegal_moves,late_moves,unreadable_replies,forfeit",
        f"a/0,'=x,true,{ends['a/0'].tick},1,0,0,0,",
        "a/1,'=x,false,60,0,0,0,0,",
        "a/2,'=x,true,0,1,0,0,0,",
    ]
    assert len(sheepdog.evaluate(drive, "tournament", trials=1, max_ticks=1)) == 46


def assert_same(ours, theirs):
    if isinstance(ours, dict | tuple):
        assert len(ours) == len(theirs)
        for key in ours if isinstance(ours, dict) else range(len(ours)):
            assert_same(ours[key], theirs[key])
    elif getattr(ours, "dtype", None) == object:
        assert_same(tuple(ours), tuple(theirs))
    else:
        assert np.array_equal(ours, theirs)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("seed", [5, [7, 3, 9]])
def test_the_vector_env_equals_gymnasiums_own(mode, seed):
    settings = {"sheep": (1, 2), "max_ticks": 100, "render_mode": "rgb_array"}
    ours = sheepdog.SheepdogVectorEnv(3, autoreset_mode=mode, **settings)
    single = [lambda: sheepdog.SheepdogEnv(flat_mask=True, **settings)] * 3
    theirs = SyncVectorEnv(single, autoreset_mode=mode)

    def both(call):
        result = call(ours)
        assert_same(result, call(theirs))
        return result

    both(lambda env: env.reset(seed=seed))
    endings = 0
    for step in range(400):
        _, _, terminated, truncated, _ = both(lambda env: env.step(np.array([DRIVE] * 3)))
        ended = terminated | truncated
        endings += terminated.sum()
        if step == 150 or (mode == AutoresetMode.DISABLED and ended.any()):
            mask = ended | np.array([False, step == 150, False])
            both(lambda env, mask=mask: env.reset(options={"reset_mask": mask}))
    assert endings > 1
    both(lambda env: env.reset())
    both(lambda env: env.reset(seed=[None, 1, None]))
    both(lambda env: env.reset(options={"layout": {"sheep": [[60, 60]]}}))
    both(lambda env: (env.render(), env.call("action_masks"), env.get_attr("np_random_seed")))
    both(lambda env: (env.set_attr("note", [1, 2, 3]), env.get_attr("note")))
    assert ours.observation_space == theirs.observation_space
    assert ours.metadata["autoreset_mode"] == mode


@WORLDS
def test_environments_pickled_in_mid_game_carry_on_alike(world):
    settings = {"world": world, "max_ticks": 40, "action_repeat": 3}
    for env in [
        sheepdog.SheepdogEnv(**settings),
        sheepdog.SheepdogParallelEnv(2, 9, **settings),
        sheepdog.SheepdogVectorEnv(4, 2, autoreset_mode="NextStep", copy=False, **settings),
    ]:
        env.reset(seed=1)
        teacher = sheepdog.load("tree").teacher(env)
        for _ in range(3):
            env.step(teacher())
        twins = [pickle.loads(pickle.dumps(env)), copy.deepcopy(env)]
        for _ in range(4):
            actions = teacher()
            expected = env.step(actions)
            for twin in twins:
                assert_same(twin.step(actions), expected)
        assert_same(twins[0].reset(), env.reset())
    game = env.games[0]
    assert pickle.loads(pickle.dumps(game)).sheep.tolist() == game.sheep.tolist()


def step_many_rows():
    env = sheepdog.SheepdogVectorEnv(300)
    env.reset(seed=0)
    return env.step([DRIVE] * 300)[1].sum()


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_has_threads_of_its_own():
    own = step_many_rows()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(step_many_rows).get(60) == own


@WORLDS
def test_every_number_of_an_observation_has_a_name_of_its_own(world):
    env = sheepdog.SheepdogEnv(world=world, with_state=True)
    named = dict(zip(env.observation_names, env.reset(seed=0)[0], strict=True))
    assert len(named) == len(env.observation_names)
    assert named["slot.0.filled"] == 1
    assert named["slot.0.offered_as.nearest"] + named["slot.0.own.is_place"] >= 1
    assert named["dog.team.size"] == 0 and named["dog.body.speed"] > 0
    assert [named[name] for name in named if name.startswith("state.")] == env.state().tolist()


def test_the_first_id_keeps_its_observation():
    with pytest.warns(DeprecationWarning, match="out of date"):
        assert gymnasium.make("Sheepdog-v1").observation_space.shape == (837,)


def test_the_reward_follows_from_its_weights_and_terms():
    weights = {"tree": 2, "area": 0.5, "distance": 0.3, "square": 0.01, "stray": 1}
    env = sheepdog.SheepdogEnv(sheep=40, reward=weights | {"scale": 1, "tick": 0.25, "approach": 0})
    env.reset(seed=0)

    def cost():
        return sum(weight * env.game.reward_terms[key] for key, weight in weights.items())

    first, total = cost(), sum(env.step(DRIVE)[1] for _ in range(80))
    assert total == pytest.approx(first - cost() - 80 * 0.25, abs=0.01)
    assert abs(first - cost()) > 1


def test_a_world_may_be_a_name_a_file_or_a_dict(tmp_path):
    (tmp_path / "w.toml").write_text("base = 'lama'\n[dogs]\nspeed = 0.5\nsight = inf")
    keys = {"base": "lama", "dogs.speed": np.float32(0.5), "dogs.sight": float("inf")}
    seen = [
        sheepdog.SheepdogEnv(world=each).reset(seed=0)[0]
        for each in (tmp_path / "w.toml", keys, "lama")
    ]
    assert np.array_equal(seen[0], seen[1]) and not np.array_equal(seen[0], seen[2])
    with pytest.raises(ValueError, match="did you mean `dogs.speed`"):
        sheepdog.SheepdogEnv(world={"dogs": {"sped": 1}})


def test_buffers_are_handed_out_without_a_copy_on_request():
    env = sheepdog.SheepdogVectorEnv(2, copy=False)
    first = env.reset(seed=0)[0]
    before, second = first.copy(), env.step([DRIVE] * 2)[0]
    del env
    assert np.shares_memory(first, second) and not np.array_equal(first, before)
    assert not first.flags.writeable


def test_mistakes_are_named_before_any_work(tmp_path):
    env = sheepdog.SheepdogEnv()
    with pytest.warns(UserWarning, match="did you mean 'layout'"):
        env.reset(options={"layuot": {}})
    env.reset(
        options={
            "layout": {"name": "a", "task": "basic", "dogs": 1.0, "sheep": np.array([[60, 9]])}
        }
    )
    assert env.game.sheep.tolist() == [[60, 9]]
    with pytest.raises(ValueError, match='did you mean "tree"'):
        sheepdog.SheepdogEnv(reward={"tre": 1})
    with pytest.raises((MemoryError, ValueError)):
        sheepdog.SheepdogVectorEnv(4_000_000, sheep=10_000)
    with pytest.raises((OSError, ValueError), match="nowhere"):
        sheepdog.evaluate(pytest.fail, csv=tmp_path / "nowhere" / "out.csv")
