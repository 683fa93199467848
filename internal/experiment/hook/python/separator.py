"""Gives each process after the first that compiles a folder of its own, as each numbers its modules from 0.

XLA reads XLA_FLAGS once, perhaps before a fork, and long before anyone knows whether the process will compile.
So the folder goes into the options of each compilation instead. No fault in here may reach the program.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import importlib
import itertools
import os
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType


def own_threads() -> set[str]:
    """Returns the ids that XLA's log gives this process's threads. Newer versions compile on a pool of their own."""
    try:
        return set(os.listdir("/proc/self/task"))
    except OSError:
        return {str(threading.get_native_id())}


def may_be_alive(claim: Path) -> bool:
    """Tells whether the process that made a claim may still write to stderr."""
    if os.name != "posix":
        return True  # There, no signal only asks.
    try:
        os.kill(int(claim.read_text()), 0)
    except ProcessLookupError:
        return False
    except (OSError, ValueError):
        pass  # It is another user's, or has not written its id yet.
    return True


class Separator:
    """Numbers a process at its first compilation, and tells the journal what makes its lines of the log its own."""

    def __init__(self, folder: Path, dump: str, tell: Callable[[str, str], None]) -> None:
        self.folder = folder
        self.dump = dump
        self.tell = tell
        self.reset()

    def reset(self) -> None:
        """Starts afresh, as a forked child must."""
        self.lock = threading.Lock()
        self.number = 0
        self.threads: set[str] = set()

    def claim(self) -> int:
        """Takes the first number that no other process has."""
        for number in itertools.count(1):
            with contextlib.suppress(FileExistsError), (self.folder / f"{number}.process").open("x") as file:
                file.write(str(os.getpid()))
                break
        if number > 1 and may_be_alive(self.folder / f"{number - 1}.process"):
            self.tell("together", "")
        return number

    def steer(self, options: Any) -> None:
        """Sends a compilation's files to this process's folder, unless the program has chosen another."""
        debug = options.executable_build_options.debug_options
        with self.lock:
            if debug.xla_dump_to == self.dump and not self.number:
                self.number = self.claim()
                self.threads = set()
            if debug.xla_dump_to == self.dump and self.number > 1:
                debug.xla_dump_to = os.path.join(self.dump, f"process-{self.number}")
            new = own_threads() - self.threads
            if new:
                self.threads |= new
                self.tell("threads", f"{self.number} {' '.join(new)}")

    def end(self) -> None:
        """Says that the process did not crash, and names the exception that ended it, as a traceback has no thread."""
        if not self.number:
            return
        with contextlib.suppress(Exception):
            error = getattr(sys, "last_value", None)
            is_xlas = type(error).__name__ in ("JaxRuntimeError", "XlaRuntimeError")
            headline = str(error).partition("\n")[0][:200] if is_xlas else ""
            self.tell("ended", f"{self.number} {headline}")


def attach(_jax: ModuleType, folder: str, tell: Callable[[str, str], None]) -> None:
    """Wraps the function that makes a compilation's options. A JAX that lacks it dumps as it would have."""
    separator = Separator(Path(folder), os.environ["XLADUMP_DUMP_TO"], tell)
    try:
        compiler = importlib.import_module("jax._src.compiler")
        make_options = compiler.get_compile_options
    except (ImportError, AttributeError):
        return

    @functools.wraps(make_options)
    def get_compile_options(*args: Any, **kwargs: Any) -> Any:
        options = make_options(*args, **kwargs)
        with contextlib.suppress(Exception):
            separator.steer(options)
        return options

    vars(compiler).update(get_compile_options=get_compile_options)
    atexit.register(separator.end)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=separator.reset)
