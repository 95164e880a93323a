"""The exported node under real rclpy. Run it with scripts/offline, since DDS announces itself to the network."""

import importlib
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "examples/room"))
bridge, play, simulator = map(importlib.import_module, ["bridge", "play", "simulator"])


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run this with scripts/offline"
    folder = tmp_path_factory.mktemp("ros") / "room_dog"
    export = [
        "export",
        "--world",
        ROOT / "examples/room/room.toml",
        "--format",
        "ros2",
        "--out",
        folder,
    ]
    subprocess.run([ROOT / "target/release/sheepdog", *export], check=True)
    return folder


@pytest.fixture
def driving(package):
    node, room = bridge.Bridge(package, 3, 5), simulator.Room(0)
    play.play(room, {None: node}, 20)
    assert not is_stopped(node)
    yield node, room
    node.close()


def is_stopped(node):
    return len(node.commands) == 3 and all(it == [0, 0] for it in node.commands.values())


def test_it_holds_a_flock_and_bumps_into_nothing(driving):
    node, room = driving
    play.play(room, {None: node}, 4000)
    assert room.held >= simulator.HOLD and room.bumps == 0


def test_the_robots_stop_when_the_tracker_dies_and_go_on_when_it_is_back(driving):
    node, room = driving
    died = time.monotonic()
    assert node.wait(lambda: is_stopped(node), 10)
    print(f"stopped after {time.monotonic() - died:.2f} s")
    play.play(room, {None: node}, 30)
    assert not is_stopped(node)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_robots_stop_at_shutdown(driving, number):
    node, _ = driving
    node.process.send_signal(number)
    assert node.wait(lambda: is_stopped(node), 10) and node.process.wait() == 0


def test_detections_in_an_unknown_frame_stop_the_robots(driving):
    node, _ = driving
    message = bridge.PoseArray(poses=[bridge.pose(3, 2)])
    message.header.frame_id = "camera"

    def is_refused():
        node.sheep.publish(message)
        return is_stopped(node)

    assert node.wait(is_refused, 10) and node.process.poll() is None


def test_the_package_installs_with_its_launch_file(package, tmp_path):
    # As colcon does it.
    install = [sys.executable, "setup.py", "install", "--single-version-externally-managed"]
    places = ["--prefix", tmp_path, "--record", tmp_path / "record"]
    subprocess.run([*install, *places], cwd=package, check=True)
    assert (tmp_path / "share/room_dog/launch/herd.launch.xml").exists()
    assert (tmp_path / "lib/room_dog/herd").exists()
