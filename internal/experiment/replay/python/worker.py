"""Compiles and runs the HLO that arrives on stdin, under the XLA_FLAGS that it was started with.

A message is a line of JSON, followed by the bytes of the arrays that it lists. The worker answers once it
is ready, once a module is compiled and once it has run, so that its death can be put down to one of those.
"""

from __future__ import annotations

import functools
import json
import math
import os
import signal
import sys
from typing import IO, Any

import numpy as np
import repro


def read_array(requests: IO[bytes], shape: dict[str, Any]) -> Any:
    element = np.dtype(shape["type"])
    return np.frombuffer(requests.read(math.prod(shape["dims"]) * element.itemsize), element).reshape(shape["dims"])


def answer(answers: IO[bytes], arrays: list[Any], error: str = "") -> None:
    shapes = [{"type": array.dtype.name, "dims": array.shape} for array in arrays]
    answers.write(json.dumps({"arrays": shapes, "error": error}).encode() + b"\n")
    for array in arrays:
        answers.write(array.tobytes())
    answers.flush()


def serve(platform: str) -> None:
    # Whatever a library prints goes to stderr, and not among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # The same module is often run on several sets of arguments.
    compile_hlo = functools.lru_cache(maxsize=2)(functools.partial(repro.compile_hlo, repro.start(platform)))
    answer(answers, [])
    for line in sys.stdin.buffer:
        request = json.loads(line)
        arguments = [read_array(sys.stdin.buffer, shape) for shape in request["arrays"]]
        try:
            executable = compile_hlo(request["hlo"])
            answer(answers, [])
            if request["run"]:
                answer(answers, repro.execute(executable, arguments))
        except Exception as error:
            answer(answers, [], str(error) or repr(error))


def leave_no_core_files() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


if __name__ == "__main__":
    # Ctrl-C reaches the whole process group, and a death from it would pass for the fault.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    leave_no_core_files()
    serve(sys.argv[1])
