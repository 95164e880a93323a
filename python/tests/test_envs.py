import threading
import time

import gymnasium
import numpy as np
import pytest
import sheepdog
from gymnasium.utils.env_checker import check_env
from pettingzoo.test.parallel_test import parallel_api_test
from pettingzoo.test.seed_test import parallel_seed_test

KINDS = pytest.mark.parametrize("action", ["spot", "move"])
DRIVE = [0, 0, 0]


@KINDS
def test_gymnasium_accepts_the_single_env(action):
    env = gymnasium.make("Sheepdog-v1", action=action, render_mode="rgb_array")
    check_env(env.unwrapped)


@KINDS
def test_pettingzoo_accepts_the_parallel_env(action):
    def make():
        return sheepdog.SheepdogParallelEnv(3, 20, 5, action=action, max_ticks=60)

    parallel_api_test(make(), num_cycles=200)
    parallel_seed_test(make)


@KINDS
def test_the_vector_env_equals_single_ones_over_whole_episodes(action):
    settings = {"sheep": 1, "action": action, "max_ticks": 95}
    seeds = list(range(10, 16))
    vector = gymnasium.make_vec("Sheepdog-v1", len(seeds), **settings)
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
        ({"action": "fly"}, "'spot' or 'move'"),
    ],
)
def test_a_bad_setting_says_what_is_wrong(settings, message):
    with pytest.raises(ValueError, match=message):
        sheepdog.SheepdogVectorEnv(4, **settings)


def test_other_threads_run_during_a_step():
    fields = sheepdog.SheepdogVectorEnv(256, sheep=2000)._core.fields
    stepper = threading.Thread(target=fields.step, args=[np.zeros((256, 3), "f")])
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
    rows = [line.split(",") for line in out.read_text().splitlines()]
    assert [row[10] for row in rows] == ["max_ticks", "60", "60", "60"]
    assert len({row[9] for row in rows}) == 4
    assert [",".join(row[:9]) for row in rows] == [
        "trial,player,finished,ticks,score,illegal_moves,late_moves,unreadable_replies,forfeit",
        f"a/0,'=x,true,{ends['a/0'].tick},1,0,0,0,",
        "a/1,'=x,false,60,0,0,0,0,",
        "a/2,'=x,true,0,1,0,0,0,",
    ]
    assert len(sheepdog.evaluate(drive, "tournament", trials=1, max_ticks=1)) == 46
