"""Compiles repro.hlo and runs it on the arguments in repro.npz. It needs only JAX and NumPy.

It fails while the fault is there, and otherwise exits 0. XLA_FLAGS come after its own flags, so they can cure it.
"""

from __future__ import annotations

import contextlib
import importlib
import os
import re
import sys
from pathlib import Path
from typing import Any

import jax
import jax.extend
import numpy as np
from jaxlib import xla_client

PLATFORM = "cpu"
FLAGS = ""
# The element type of each argument, as a .npz file cannot name all of JAX's.
ARGUMENTS: list[str] = []
# How far each result that is checked may be from the right values. With None, it only must not be NaN.
TOLERANCES: dict[int, float | None] = {}


def start(platform: str) -> Any:
    """Starts the backend, which reads XLA_FLAGS."""
    jax.config.update("jax_enable_x64", True)
    with contextlib.suppress(ImportError):
        importlib.import_module("jaxlib.cpu._lapack").initialize()
    return jax.extend.backend.get_backend(platform)


def compile_hlo(backend: Any, text: str) -> Any:
    module = getattr(xla_client, "hlo", xla_client._xla).hlo_module_from_text(text)
    computation = xla_client.XlaComputation(module.as_serialized_hlo_module_proto())
    code = xla_client._xla.mlir.xla_computation_to_mlir_module(computation)
    header = text.partition("\n")[0]
    partitions = re.search(r"num_partitions=(\d+)", header)
    devices = backend.devices()[: int(partitions[1]) if partitions else 1]
    options = xla_client.CompileOptions()
    build = options.executable_build_options
    build.use_shardy_partitioner = "xla.sdy" in text
    if partitions:
        options.num_partitions = len(devices)
        options.device_assignment = xla_client.DeviceAssignment.create(np.array([[device.id for device in devices]]))
        build.use_spmd_partitioning = True
        for name, allowed in re.findall(r"(allow_spmd_sharding_propagation_to_\w+)=\{([\w,]+)\}", header):
            setattr(build, name, [word == "true" for word in allowed.split(",")])
    if hasattr(backend, "compile_and_load"):
        return backend.compile_and_load(code, devices, options)
    return backend.compile(code, options)


def execute(executable: Any, arguments: list[Any]) -> list[Any]:
    """Runs it on copies of the arguments, as it may overwrite them, and returns whole arrays."""
    devices = executable.local_devices()
    if len(devices) == 1:
        placed = [jax.device_put(argument.copy(), devices[0]) for argument in arguments]
        outputs = executable.execute_sharded(placed).disassemble_into_single_device_arrays()
        return [np.array(shards[0]) for shards in outputs]
    sharding = importlib.import_module("jax._src.sharding_impls").GSPMDSharding
    layouts = zip(arguments, executable.get_parameter_shardings() or [], strict=True)
    placed = [jax.device_put(argument.copy(), sharding(devices, layout)) for argument, layout in layouts]
    outputs = executable.execute_sharded(placed).disassemble_into_single_device_arrays()
    results = []
    for shards, layout in zip(outputs, executable.get_output_shardings(), strict=True):
        tiles = [*layout.tile_assignment_dimensions, *[1] * shards[0].ndim]
        shape = tuple(size * count for size, count in zip(shards[0].shape, tiles, strict=False))
        results.append(np.array(jax.make_array_from_single_device_arrays(shape, sharding(devices, layout), shards)))
    return results


def main() -> int:
    flags = f"{FLAGS} {os.environ.pop('XLA_FLAGS', '')}".strip()
    if flags:
        os.environ["XLA_FLAGS"] = flags
    folder = Path(__file__).parent
    stored = np.load(folder / "repro.npz")
    executable = compile_hlo(start(PLATFORM), (folder / "repro.hlo").read_text(encoding="utf-8"))
    results = execute(executable, [stored[f"argument{k}"].view(name) for k, name in enumerate(ARGUMENTS)])
    is_right = True
    for k, tolerance in TOLERANCES.items():
        got = results[k]
        if tolerance is None:
            expected = "no NaN"
            wrong = got != got
        else:
            expected = stored[f"expected{k}"].view(got.dtype)
            wrong = differences(got, expected, tolerance)
        if wrong.any():
            print(f"result {k}: {wrong.sum()} of {wrong.size} values are wrong\nexpected {expected}\ngot      {got}")
            is_right = False
    if is_right:
        print(f"jax {jax.__version__}: the fault is not there")
    return 0 if is_right else 1


def differences(got: Any, expected: Any, tolerance: float) -> Any:
    if tolerance == 0:
        return got != expected
    return ~np.isclose(got.astype(np.complex128), expected.astype(np.complex128), 0, tolerance, equal_nan=True)


if __name__ == "__main__":
    sys.exit(main())
