"""Stands where a tracker and robots would: it publishes a room's frames to the exported node, and takes its commands."""

from __future__ import annotations

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import Pose, PoseArray, PoseStamped, TwistStamped

Array = Any


class Bridge:
    """Starts the node of a package, for a whole team or for `only` one robot of it."""

    def __init__(self, package: Path, dogs: int, sheep: int, only: int | None = None) -> None:
        if not rclpy.ok():
            rclpy.init()
        space = f"/room{os.urandom(4).hex()}"
        names = [f"robot{it + 1}" for it in range(dogs)]
        given = {"__ns": space, "sheep": sheep, "robots": f"[{','.join(names)}]"}
        given |= {"pose_topic": "'{}/pose'", "command_topic": "'{}/cmd_vel'"}
        given |= {} if only is None else {"only": names[only]}
        options = [
            it
            for key, value in given.items()
            for it in ("-r" if key == "__ns" else "-p", f"{key}:={value}")
        ]
        self.process = subprocess.Popen(
            [sys.executable, "-B", "-m", f"{package.name}.node", "--ros-args", *options],
            cwd=package,
        )
        self.node = node = rclpy.create_node("tracker", namespace=space)
        self.poses = [node.create_publisher(PoseStamped, f"{it}/pose", 1) for it in names]
        self.sheep, self.avoid = (
            node.create_publisher(PoseArray, it, 1) for it in ("sheep", "avoid")
        )
        self.commands: dict[int, list[float]] = {}
        self.count = dogs if only is None else 1
        for number, name in enumerate(names):
            node.create_subscription(
                TwistStamped, f"{name}/cmd_vel", partial(self.on_command, number), 1
            )
        publishers = [*self.poses, self.sheep, self.avoid]
        if not self.wait(
            lambda: (
                len(self.commands) == self.count
                and all(it.get_subscription_count() for it in publishers)
            ),
            60,
        ):
            self.close()
            raise RuntimeError("the node did not come up")

    def on_command(self, number: int, message: Any) -> None:
        self.commands[number] = [message.twist.linear.x, message.twist.angular.z]

    def wait(self, is_done: Callable[[], bool], seconds: float) -> bool:
        end = time.monotonic() + seconds
        while not is_done() and time.monotonic() < end:
            rclpy.spin_once(self.node, timeout_sec=0.002)
        return is_done()

    def drive(self, poses: Array, sheep: Array, *, time: float, avoid: Array) -> Array:
        """As a team's. The room waits for the commands, so it may run faster than real time."""

        def publish(publisher: Any, message: Any) -> None:
            message.header.frame_id = "map"
            message.header.stamp.sec, message.header.stamp.nanosec = divmod(
                round(1e9 * (time + 1)), 10**9
            )
            publisher.publish(message)

        for publisher, row in zip(self.poses, poses):
            if np.isfinite(row).all():
                publish(publisher, PoseStamped(pose=pose(*row)))
        publish(self.avoid, PoseArray(poses=[pose(x, y) for x, y, _ in avoid]))
        self.wait(lambda: False, 0.002)
        self.commands.clear()
        publish(self.sheep, PoseArray(poses=[pose(x, y) for x, y in sheep]))
        self.wait(lambda: len(self.commands) == self.count, 1)
        return np.array([self.commands.get(it, [0, 0]) for it in range(len(poses))])

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()
        self.node.destroy_node()


def pose(x: float, y: float, heading: float = 0) -> Any:
    message = Pose()
    message.position.x, message.position.y = float(x), float(y)
    message.orientation.z, message.orientation.w = math.sin(heading / 2), math.cos(heading / 2)
    return message
