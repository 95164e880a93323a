"""Other libraries on our environments. Those that need PyTorch run in `scripts/release-check python`."""

import gymnasium
import numpy as np
import pytest
import sheepdog
from gymnasium.wrappers import vector

pytestmark = pytest.mark.filterwarnings("ignore")


def test_gymnasiums_vector_wrappers():
    env = gymnasium.make_vec("Sheepdog-v2", 4, max_ticks=7, autoreset_mode="NextStep")
    env = vector.RecordEpisodeStatistics(vector.NormalizeReward(vector.NormalizeObservation(env)))
    env = vector.DtypeObservation(env, np.float64)
    env.reset(seed=0)
    infos = [env.step(env.action_space.sample())[4] for _ in range(16)]
    assert [info["episode"]["l"].tolist() for info in infos if "episode" in info] == [[7] * 4] * 2


def test_supersuit():
    supersuit = pytest.importorskip("supersuit")
    team = supersuit.pettingzoo_env_to_vec_env_v1(sheepdog.SheepdogParallelEnv(2, 5, max_ticks=5))
    env = supersuit.concat_vec_envs_v1(team, 3, num_cpus=0, base_class="gymnasium")
    seen = env.reset(seed=0)[0]
    assert len(np.unique(seen, axis=0)) == 6
    assert sum(env.step(np.zeros((6, 3), int))[3].sum() for _ in range(10)) == 12


def test_torchrls_pettingzoo_wrapper():
    envs = pytest.importorskip("torchrl.envs")
    team = sheepdog.SheepdogParallelEnv(2, 5, max_ticks=6, flat_mask=True)
    env = envs.PettingZooWrapper(team, return_state=True, categorical_actions=True)
    envs.check_env_specs(env)
    assert env.rollout(20).shape == (6,)


def test_maskable_ppo_on_one_dog_and_on_teams():
    contrib = pytest.importorskip("sb3_contrib")
    from sheepdog.sb3 import SheepdogVecEnv
    from stable_baselines3.common.vec_env import VecMonitor

    for env in [sheepdog.SheepdogEnv(max_ticks=9), VecMonitor(SheepdogVecEnv(6, 3, max_ticks=9))]:
        model = contrib.MaskablePPO("MlpPolicy", env, n_steps=32, batch_size=32, n_epochs=1, seed=0)
        assert {game["l"] for game in model.learn(64).ep_info_buffer} == {9}


@pytest.mark.parametrize("action", ["spot", "move"])
def test_benchmarls_mappo(action, tmp_path):
    pytest.importorskip("benchmarl")
    from benchmarl.algorithms import MappoConfig
    from benchmarl.experiment import Experiment, ExperimentConfig
    from benchmarl.models.mlp import MlpConfig
    from sheepdog.benchmarl import SheepdogTask, SheepdogTorchEnv
    from torchrl.envs import check_env_specs

    check_env_specs(SheepdogTorchEnv(3, dogs=2, action=action))
    config = ExperimentConfig.get_from_yaml()
    config.max_n_frames, config.on_policy_collected_frames_per_batch = 80, 40
    config.on_policy_n_envs_per_worker, config.on_policy_n_minibatch_iters = 4, 1
    config.on_policy_minibatch_size, config.evaluation_interval = 20, 40
    config.loggers, config.save_folder = ["csv"], str(tmp_path)
    task = SheepdogTask(dogs=2, sheep=5, max_ticks=8, action=action)
    experiment = Experiment(task, MappoConfig.get_from_yaml(), MlpConfig.get_from_yaml(), 0, config)
    experiment.run()
    assert experiment.total_frames == 80 and experiment.mean_return < 0


def test_stable_baselines_gets_copies_and_each_field_its_own_layout():
    pytest.importorskip("stable_baselines3")
    from sheepdog.sb3 import SheepdogVecEnv

    env = SheepdogVecEnv(2, copy=False)
    env.set_options([{"layout": {"sheep": [[x, 50]]}} for x in (60, 90)])
    seen = env.reset()
    assert [game.sheep[0, 0] for game in env.env.games] == [60, 90]
    assert not np.shares_memory(seen, env.step(np.zeros((2, 3)))[0])
