# Written by `sheepdog export`.
"""Drives robots with dog.py. Each message of detections is a frame. Without them, the robots stop."""

from __future__ import annotations

import json
import math
import signal
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import rclpy
from geometry_msgs.msg import PolygonStamped, PoseArray, PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from . import dog

# In a topic or a frame, {} stands for a robot's name.
PARAMETERS: dict[str, Any] = {
    "robots": ["robot1", "robot2", "robot3"],
    # The one robot that this node drives. With "", it drives them all.
    "only": "",
    # How many sheep to look for. With 0, as many as have been seen.
    "sheep": 0,
    # The frame whose axes are those of the world file. Detections may also be in a robot's own.
    "frame": "map",
    "robot_frame": "{}/base_link",
    # A PoseStamped of the middle of the axle, or with `odometry` an Odometry.
    "pose_topic": "/{}/pose",
    "odometry": False,
    # Both PoseArray. Each thing to avoid is a circle of that radius.
    "sheep_topic": "sheep",
    "avoid_topic": "avoid",
    "avoid_radius": 0.25,
    # A PoseStamped as the middle of a circle of that radius, and a PolygonStamped.
    "goal_topic": "goal_pose",
    "goal_radius": 0.6,
    "goal_polygon_topic": "goal_polygon",
    # A TwistStamped, or without `stamped` a Twist.
    "command_topic": "/{}/cmd_vel",
    "stamped": True,
    # A String of JSON.
    "status_topic": "status",
    # The seconds after which a message is stale.
    "timeout": 0.4,
    # A CSV of tracks to add to.
    "log": "",
}
LOST = [math.nan] * 3


def seconds(message: Any) -> float:
    return float(message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec)


class Latest:
    """The last that a topic said."""

    def __init__(self, value: Any, stamp: float) -> None:
        self.value, self.stamp, self.received = value, stamp, time.monotonic()

    def is_stale(self, timeout: float, now: float) -> bool:
        """By our own clock, or by that of the frame whose stamp is `now`. A stamp of 0 is none."""
        is_behind = bool(self.stamp) and now - self.stamp > timeout
        return is_behind or time.monotonic() - self.received > timeout


class Herd(Node):
    def __init__(self) -> None:
        super().__init__("herd")
        self.given = {key: self.declare_parameter(key, it).value for key, it in PARAMETERS.items()}
        given, self.robots = self.given, list(self.given["robots"])
        if given["only"] not in ["", *self.robots]:
            raise ValueError(f"`only` must be one of {self.robots}, not {given['only']!r}")
        self.team = dog.Team(sheep=given["sheep"] or None, log=given["log"] or None)
        self.poses: dict[str, Latest] = {}
        self.people: Latest | None = None
        self.frame, self.trouble = Latest(None, 0.0), ""
        kind = TwistStamped if given["stamped"] else Twist
        self.commands = {
            name: self.create_publisher(kind, given["command_topic"].format(name), 1)
            for name in self.robots
            if given["only"] in ("", name)
        }
        self.status = self.create_publisher(String, given["status_topic"], 1)
        kind = Odometry if given["odometry"] else PoseStamped
        for name in self.robots:
            self.listen(kind, given["pose_topic"].format(name), partial(self.on_pose, name))
        self.listen(PoseArray, given["avoid_topic"], self.on_avoid)
        self.listen(PoseArray, given["sheep_topic"], self.on_sheep)
        self.listen(PoseStamped, given["goal_topic"], self.on_goal, is_sensor=False)
        self.listen(PolygonStamped, given["goal_polygon_topic"], self.on_goal, is_sensor=False)

    def listen(
        self, kind: Any, topic: str, take: Callable[[Any], None], is_sensor: bool = True
    ) -> None:
        def guarded(message: Any) -> None:
            try:
                take(message)
            except Exception as error:  # noqa: BLE001
                self.stop(f"{topic}: {error}")

        reliability = ReliabilityPolicy.BEST_EFFORT if is_sensor else ReliabilityPolicy.RELIABLE
        self.create_subscription(kind, topic, guarded, QoSProfile(depth=1, reliability=reliability))

    def placed(self, message: Any, positions: list[Any]) -> list[list[float]]:
        """The `positions` of a message, in the axes of the world."""
        at, frame = np.array([complex(it.x, it.y) for it in positions]), message.header.frame_id
        owners = {self.given["robot_frame"].format(name): name for name in self.robots}
        if frame in owners:
            x, y, heading = self.pose(owners[frame], seconds(message))
            if math.isnan(x):
                raise ValueError(f"it is in the frame {frame!r}, and that robot's pose is stale")
            at = complex(x, y) + at * np.exp(1j * heading)
        elif frame != self.given["frame"]:
            raise ValueError(
                f"it is in the frame {frame!r}, and not {self.given['frame']!r}; transform it, or set `frame`"
            )
        return [[it.real, it.imag] for it in at]

    def pose(self, name: str, now: float) -> list[float]:
        last = self.poses.get(name)
        return LOST if last is None or last.is_stale(self.given["timeout"], now) else last.value

    def on_pose(self, name: str, message: Any) -> None:
        pose = message.pose.pose if self.given["odometry"] else message.pose
        q, [at] = pose.orientation, self.placed(message, [pose.position])
        heading = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
        self.poses[name] = Latest([*at, heading], seconds(message))

    def on_avoid(self, message: Any) -> None:
        # Until a message can be read, nobody may be taken to be absent.
        self.people = Latest(None, 0.0)
        places = self.placed(message, [it.position for it in message.poses])
        self.people = Latest([[*at, self.given["avoid_radius"]] for at in places], seconds(message))

    def on_goal(self, message: Any) -> None:
        if isinstance(message, PolygonStamped):
            self.team.set_goal({"polygon": self.placed(message, message.polygon.points)})
        else:
            [at] = self.placed(message, [message.pose.position])
            self.team.set_goal({"circle": [*at, self.given["goal_radius"]]})

    def on_sheep(self, message: Any) -> None:
        now, people = seconds(message), self.people
        # A tracker that hangs may send its last message over and over.
        if now and now == self.frame.stamp:
            return
        self.frame = Latest(None, now)
        if people and (people.value is None or people.is_stale(self.given["timeout"], now)):
            raise ValueError(
                "what is to be avoided is stale; publish it with each frame, even if it is empty"
            )
        speeds = self.team.drive(
            [self.pose(name, now) for name in self.robots],
            self.placed(message, [it.position for it in message.poses]),
            time=now or time.monotonic(),
            avoid=people.value if people else (),
        )
        self.send(speeds, "")

    def watch(self) -> None:
        if self.frame.is_stale(self.given["timeout"], 0.0):
            self.stop("no detections are coming")

    def stop(self, trouble: str) -> None:
        if trouble != self.trouble:
            self.get_logger().warning(f"The robots are stopped: {trouble}")
        self.send(np.zeros((len(self.robots), 2)), trouble)

    def send(self, speeds: Any, trouble: str) -> None:
        self.trouble = trouble
        for name, publisher in self.commands.items():
            command = TwistStamped()
            command.header.stamp = self.get_clock().now().to_msg()
            command.header.frame_id = self.given["robot_frame"].format(name)
            forward, turn = speeds[self.robots.index(name)]
            command.twist.linear.x, command.twist.angular.z = float(forward), float(turn)
            publisher.publish(command if self.given["stamped"] else command.twist)
        status = self.team.status
        robots = (
            [{"doing": "stopped", "why": trouble}] * len(self.robots)
            if trouble
            else status["robots"]
        )
        status["robots"] = {
            name: it for name, it in zip(self.robots, robots) if name in self.commands
        }
        self.status.publish(String(data=json.dumps(status)))


def main() -> None:
    # rclpy's own handlers would close the publishers before the last stop is sent.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    signals: list[int] = []
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: signals.append(number))
    node = Herd()
    try:
        while not signals:
            rclpy.spin_once(node, timeout_sec=0.05)
            node.watch()
    finally:
        for _ in range(3):
            node.stop("the node has shut down")
            time.sleep(0.05)
        node.destroy_node()
        rclpy.shutdown()


if __name__ == "__main__":
    main()
