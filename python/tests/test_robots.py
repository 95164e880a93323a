"""Wheels, exported files, hand-written controllers, fits and groups."""

import importlib.util
import pickle
from pathlib import Path

import numpy as np
import pytest
import sheepdog

POSES = [[-1.5, -0.5, 0.3], [-1.2, 0.5, 2.0], [0.5, 0.7, -1.0]]
SHEEP = [[0.8, 0.2], [0.6, -0.5], [-0.9, 0.0]]


def teams(tmp_path, world="robotarium"):
    dog = sheepdog.load("champion-robotarium")
    dog.export(tmp_path / "dog.py", world=world)
    spec = importlib.util.spec_from_file_location("dog", tmp_path / "dog.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return dog.team(world), module.Team()


def test_the_file_drives_as_the_package_does_within_the_wheels_limits(tmp_path):
    world = {"base": "robotarium", "dogs.acceleration": 0.001}
    (own, exported), poses, last = teams(tmp_path, world), np.array(POSES), np.zeros(3)
    for _ in range(200):
        speeds = own.drive(poses, SHEEP)
        assert np.allclose(speeds, exported.drive(poses, SHEEP), atol=1e-6)
        assert (abs(speeds) @ [1, 0.055] < 0.2).all()
        assert (abs(speeds[:, 0] - last) * 0.033 < 0.001).all()
        last = speeds[:, 0]
        poses += 0.033 * np.stack(
            [last * np.cos(poses[:, 2]), last * np.sin(poses[:, 2]), speeds[:, 1]], 1
        )
    assert np.abs(poses - POSES)[:, :2].max() > 0.3


@pytest.mark.parametrize("lost", [[np.nan] * 3, [0, 0, np.inf], [np.inf, 0, 0]])
def test_a_lost_robot_is_told_to_stop_and_lost_sheep_stop_nobody(tmp_path, lost):
    for team in teams(tmp_path):
        team.drive(POSES, SHEEP)
        for sheep in [SHEEP[1:], [SHEEP[0], [np.nan, np.nan], SHEEP[2]], []]:
            speeds = team.drive([POSES[0], lost, POSES[2]], sheep)
            assert (speeds[1] == 0).all() and np.isfinite(speeds).all() and speeds[0].any()
        assert np.isfinite(team.drive(POSES, [[800, 200], *SHEEP[1:]])).all()
        team.reset()
        with pytest.raises(ValueError, match="outside the field"):
            team.drive(POSES, [[800, 200], *SHEEP[1:]])


def test_a_dog_with_no_stray_left_backs_away():
    for name in ["champion-lama", "champion-containment", "swarm"]:
        team, dogs, sheep = sheepdog.load(name).team("containment"), [[2.0, 0.0]], [[1.0, 0.0]]
        for _ in range(30):
            dogs = team.act(dogs, sheep)
        assert dogs[0][0] > 5


def stand(dog, dogs, sheep):
    assert np.isnan(sheep).any() and not np.isnan(dogs[dog]).any()
    return dogs[dog] + [0, 0.5]


def test_a_controller_sees_only_what_its_dog_does_and_plays_anywhere():
    world, dog = {"dogs.sight": 5}, pickle.loads(pickle.dumps(sheepdog.Controller(stand)))
    results = sheepdog.compare([dog, "tree"], world=world, dogs=2, sheep=3, trials=1, max_ticks=10)
    assert results.records[0]["player"] == "stand" and results.records[0]["paths"] == [5, 5]
    assert dog.team(world).act([[1, 1]], [[np.nan, np.nan]]).tolist() == [[1, 1.5]]


def test_a_list_is_a_group_and_results_write_figures_and_tables(tmp_path):
    results = sheepdog.compare(
        {"ours": ["tree", "swarm"], "fetch": "fetch"}, dogs=1, sheep=3, trials=2
    )
    assert [it["name"] for it in results.summary["overall"]] == ["ours", "fetch"]
    assert results.records[0]["group"] == "ours"
    results.save_figures(tmp_path)
    pickle.loads(pickle.dumps(results)).save_table(tmp_path / "t.tex")
    assert all("ours (2 runs)" in (tmp_path / it).read_text() for it in ["t.tex", *results.figures])


def test_fit_finds_how_hard_sheep_flee(tmp_path):
    game, tracks = (
        ["--world", "containment", "--dogs", "2", "--sheep", "4", "--trials", "4"],
        tmp_path / "t.csv",
    )
    assert (
        sheepdog._native.main(
            ["sheepdog", "eval", "swarm", "--no-baselines", *game, "--tracks", str(tracks)]
        )
        == 0
    )
    start = {"base": "containment", "sheep.stiffness": {"between": [0.02, 0.5]}}
    fit = sheepdog.fit(tracks, start, out=tmp_path / "fitted.toml")
    least, most = fit.ranges["sheep.stiffness"]
    assert least < 0.15 < most and fit.values["sheep.stiffness"] == pytest.approx(0.15, rel=0.15)
    assert "between" in (tmp_path / "fitted.toml").read_text()


def test_a_fit_is_told_what_its_tracks_leave_unsaid(tmp_path):
    data = Path(__file__).resolve().parents[2] / "tests" / "data" / "release-3"
    text = (data / "tracks.csv").read_text().replace("trial,seconds,role,id", "muster,seconds,id")
    bare, start = tmp_path / "bare.csv", str(data / "fit-start.toml")
    bare.write_text(text.replace(",dog,", ",Fly").replace(",sheep,", ",E"))
    with pytest.raises(ValueError, match="who is a dog"):
        sheepdog.fit(bare, start)
    fit = sheepdog.fit(bare, start, dog="Fly1", columns={"trial": "muster"})
    assert not fit.differences and fit.ranges == sheepdog.fit(data / "tracks.csv", start).ranges
