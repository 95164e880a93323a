"""Runs an exported dog in onnxruntime.

It reads big-endian doubles: a number of rows, then the rows. It answers with their actions.
"""

import sys

import numpy as np
import onnx
import onnxruntime

onnx.checker.check_model(sys.argv[1], full_check=True)
session = onnxruntime.InferenceSession(sys.argv[1])
width = session.get_inputs()[0].shape[1]
ports = {port.name for port in session.get_inputs() + session.get_outputs()}
assert ports == set(session.get_modelmeta().custom_metadata_map)

while header := sys.stdin.buffer.read(8):
    rows = int(np.frombuffer(header, ">f8")[0])
    numbers = np.frombuffer(sys.stdin.buffer.read(8 * rows * width), ">f8")
    observation = numbers.astype(np.float32).reshape(rows, width)
    (actions,) = session.run(["action"], {"observation": observation})
    sys.stdout.buffer.write(actions.astype(">f8").tobytes())
    sys.stdout.buffer.flush()
