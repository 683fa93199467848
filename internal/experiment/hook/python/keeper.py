"""Keeps the modules that a JAX program compiles, and the arguments of some of their calls.

Each module gets a folder, which hook/keeping.go describes and reads. Everything is written before the step
that may kill the process, and renamed after it. No fault in here may reach the program.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import itertools
import json
import os
import shutil
import sys
import threading
import time
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from types import ModuleType

# So many of a module's first calls are kept, and so many of those that bring a new NaN.
MOST_CALLS = 8
# A launcher or the program may have set these, and a replay needs them too.
VARIABLES = ["CUDA_VISIBLE_DEVICES", "JAX_PLATFORMS", "LD_LIBRARY_PATH", "LIBTPU_INIT_ARGS"]


class Call:
    """The file of one call's arguments. Its suffix says what became of the call."""

    def __init__(self, path: Path, number: int, size: int) -> None:
        self.path = path
        self.number = number
        self.size = size
        # The arrays that hold this call's NaN, and that no later call has taken. With none, the NaN was masked.
        self.loose_ends = 0

    def mark(self, state: str) -> None:
        if self.size:
            self.path = self.path.replace(self.path.with_suffix("." + state))

    def count_loose_ends(self, change: int) -> None:
        self.loose_ends += change
        self.mark("nan" if self.loose_ends else "returned")

    def is_sample(self) -> bool:
        """The first calls are kept, and from then on every power of two."""
        return self.number <= MOST_CALLS or self.number & (self.number - 1) == 0


class Module:
    """One compiled function, with the calls that are kept of it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.numbers = itertools.count(1)
        self.ordinary: list[Call] = []
        self.with_nan: list[Call] = []
        self.results_with_nan: set[int] = set()

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8", errors="replace")


class Trace:
    """Says which calls may have made the NaN that an array holds."""

    def __init__(self, array: Any, makers: set[Call]) -> None:
        self.array = weakref.ref(array)
        self.makers = makers
        self.is_loose = True
        for maker in makers:
            maker.count_loose_ends(+1)

    def take(self) -> None:
        if self.is_loose:
            self.is_loose = False
            for maker in self.makers:
                maker.count_loose_ends(-1)


def has_nan(array: np.ndarray[Any, Any]) -> bool:
    return array.dtype.kind not in "biu" and bool((array != array).any())


class Keeper:
    """Stands around each compilation and each call."""

    def __init__(self, jax: ModuleType, tell: Callable[[str, str], None]) -> None:
        self.jax = jax
        self.tell = tell
        self.folder = Path(os.environ["XLADUMP_KEEP_FOLDER"])
        self.room = int(os.environ["XLADUMP_KEEP_BYTES"])
        self.lock = threading.RLock()
        self.numbers = itertools.count()
        self.modules: list[Module] = []
        self.by_executable: dict[int, Module] = {}
        self.traces: dict[int, Trace] = {}

    @contextlib.contextmanager
    def guarded(self) -> Iterator[None]:
        """Holds the lock, and turns any fault into a line of the journal."""
        with self.lock:
            try:
                yield
            except Exception as error:
                self.tell("failed", f"keeping them failed under JAX {self.jax.__version__} ({error!r})")

    def new_module(self, name: str, backend: Any, options: Any = None) -> Module:
        module = Module(self.folder / f"{os.getpid()}-{next(self.numbers)}")
        module.folder.mkdir()
        self.modules.append(module)
        description = {
            "name": name,
            "began": time.time_ns(),
            "python": sys.executable,
            "environment": {name: os.environ[name] for name in VARIABLES if name in os.environ}
            | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            "jax": self.jax.__version__,
            "jaxlib": importlib.import_module("jaxlib.version").__version__,
            "platform": backend.platform,
            "device": backend.devices()[0].device_kind,
            "devices": backend.device_count(),
            "flags": os.environ.get("XLA_FLAGS", ""),
            "options": [f"--{name}={flag_value(value)}" for name, value in overrides(options) if name[:4] == "xla_"],
        }
        module.write("module.json", json.dumps(description))
        return module

    def compile(self, original: Callable[..., Any], backend: Any, code: Any, *args: Any, **kwargs: Any) -> Any:
        """Has XLA dump the module's input to a folder of its own, whatever the program does to XLA_FLAGS."""
        module = None
        with self.guarded():
            options = next(value for value in (*args, *kwargs.values()) if hasattr(value, "env_option_overrides"))
            own = overrides(options)
            module = self.new_module(code.operation.attributes["sym_name"].value, backend, options)
            options.env_option_overrides = [
                *own,
                ("xla_dump_to", str(module.folder / "dump")),
                ("xla_dump_hlo_as_text", True),
                ("xla_dump_large_constants", True),
                ("xla_dump_hlo_module_re", ".*"),
            ]
        if module is None:
            return original(backend, code, *args, **kwargs)
        began = time.monotonic()
        try:
            executable = original(backend, code, *args, **kwargs)
        except Exception as error:
            with self.guarded():
                module.write("compile-error", str(error))
            raise
        finally:
            with self.guarded():
                options.env_option_overrides = own
                keep_only_input(module.folder / "dump")
        with self.guarded():
            module.write("compiled", str(time.monotonic() - began))
            self.by_executable[id(executable)] = module
        return executable

    def call(self, original: Callable[..., Any], runner: Any, *args: Any) -> Any:
        """Saves the arguments, runs the call to its end, and decides whether they stay."""
        call = None
        with self.guarded():
            module = self.module_of(runner)
            arrays = arguments_of(runner, args)
            # A sharded array that spans several hosts cannot be read by one of them.
            if all(array.is_fully_addressable for array in arrays):
                values = [np.array(array) for array in arrays]  # A view would keep an array from being donated.
                was_handed_nan = any(map(has_nan, values))
                traces = self.traces_of(arrays)
                call = self.save(module, values)
                del values
            else:
                module.write("several-hosts", "")
        if call is None:
            return original(runner, *args)
        began = time.monotonic()
        try:
            results = original(runner, *args)
            outputs = [physical(result) for result in results]
            self.jax.block_until_ready(outputs)
        except Exception as error:
            with self.guarded():
                module.write("run-error", str(error))
                call.mark("raised")
            raise
        with self.guarded():
            call.mark("returned")
            if call.is_sample():
                module.write("ran", str(time.monotonic() - began))
            self.file(module, call, self.follow_nan(module, call, was_handed_nan, traces, outputs))
        return results

    def module_of(self, runner: Any) -> Module:
        key = id(runner.xla_executable)
        if key not in self.by_executable:
            self.by_executable[key] = self.new_module(runner.name, runner.backend)
            self.by_executable[key].write("compiled", "0")
        return self.by_executable[key]

    def save(self, module: Module, values: Sequence[np.ndarray[Any, Any]]) -> Call:
        """Writes a line of JSON, and then the arrays' bytes. A call that finds no room has a size of 0."""
        number = next(module.numbers)
        shapes = [{"type": value.dtype.name, "dims": value.shape} for value in values]
        header = json.dumps(shapes).encode() + b"\n"
        size = len(header) + sum(value.nbytes for value in values)
        path = module.folder / f"{number}-{time.time_ns()}.writing"
        if not self.make_room(size):
            module.write("too-large", f"{size} {number}")
            return Call(path, number, 0)
        with path.open("wb") as file:
            file.write(header)
            for value in values:
                file.write(value.tobytes())
        self.room -= size
        call = Call(path, number, size)
        call.mark("running")
        return call

    def make_room(self, size: int) -> bool:
        """Gives up ordinary calls, first the later ones of the modules that have the most bytes."""
        if size > self.room and size > self.room + sum(call.size for m in self.modules for call in m.ordinary):
            return False
        while size > self.room:
            module = max(self.modules, key=lambda m: sum(call.size for call in m.ordinary))
            module.write("thinned", "")
            self.discard(module.ordinary.pop())
        return True

    def discard(self, call: Call) -> None:
        if call.size:
            call.path.unlink()
        self.room += call.size
        call.size = 0

    def traces_of(self, arrays: Sequence[Any]) -> list[Trace]:
        traces = ((array, self.traces.get(id(array))) for array in arrays)
        return [trace for array, trace in traces if trace and trace.array() is array]

    def follow_nan(self, module: Module, call: Call, was_handed: bool, traces: list[Trace], outputs: list[Any]) -> bool:
        """Notes which call each NaN among the results stems from. Returns whether this call may have made one."""
        with_nan = {k for k, output in enumerate(outputs) if output is not None and has_nan(np.array(output))}
        is_new = bool(with_nan) and not (was_handed and with_nan <= module.results_with_nan)
        module.results_with_nan |= with_nan
        makers = {maker for trace in traces for maker in trace.makers if maker.size} | ({call} if is_new else set())
        for k in with_nan:
            self.traces[id(outputs[k])] = Trace(outputs[k], makers)
        for trace in traces:
            trace.take()
        return is_new

    def file(self, module: Module, call: Call, may_make_nan: bool) -> None:
        """Lists the call among those that are kept, in place of one that matters less."""
        if may_make_nan:
            module.with_nan.append(call)
            if len(module.with_nan) > MOST_CALLS:
                masked = next((other for other in module.with_nan[1:] if not other.loose_ends), call)
                module.with_nan.remove(masked)
                self.discard(masked)
            return
        if module.ordinary and not module.ordinary[-1].is_sample():
            self.discard(module.ordinary.pop())
        module.ordinary.append(call)


def overrides(options: Any) -> list[tuple[str, Any]]:
    """Returns what the program gave as compiler_options."""
    return list(options.env_option_overrides) if options else []


def flag_value(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def keep_only_input(dump: Path) -> None:
    for path in dump.iterdir() if dump.is_dir() else ():
        if path.is_dir():
            shutil.rmtree(path)
        elif not path.name.endswith(".before_optimizations.txt"):
            path.unlink()


def arguments_of(runner: Any, args: Sequence[Any]) -> list[Any]:
    """Returns the arrays that the executable is about to get."""
    used = [value for k, value in enumerate(args) if k in runner.kept_var_idx]
    return list(runner.in_handler([*used, *(runner.mut.in_mut if runner.mut else ())]))


def physical(result: Any) -> Any:
    """Returns the array behind a result, which may be a random key, or None if this host cannot read it."""
    array = getattr(result, "_base_array", result)
    return array if getattr(array, "is_fully_addressable", False) else None


def attach(jax: ModuleType, _folder: str, tell: Callable[[str, str], None]) -> None:
    """Wraps private parts of JAX, as XLA's own snapshots abort on donated arguments. Raises if JAX lacks one."""
    compiler = importlib.import_module("jax._src.compiler")
    pjit = importlib.import_module("jax._src.pjit")
    pxla = importlib.import_module("jax._src.interpreters.pxla")
    name = "backend_compile_and_load" if hasattr(compiler, "backend_compile_and_load") else "backend_compile"
    compile_module = getattr(compiler, name)
    execute = pxla.ExecuteReplicated.__call__
    # Naming them raises before anything is changed, if this version has them elsewhere.
    _ = pjit._get_fastpath_data, pxla.MeshExecutable.create_cpp_call

    keeper = Keeper(jax, tell)
    setattr(compiler, name, functools.partial(keeper.compile, compile_module))
    pxla.ExecuteReplicated.__call__ = lambda runner, *args: keeper.call(execute, runner, *args)
    # With no fast path, every call passes through Python.
    vars(pjit)["_get_fastpath_data"] = lambda *_args, **_kwargs: None
    pxla.MeshExecutable.create_cpp_call = lambda *_args, **_kwargs: None
    tell("attached", jax.__version__)
