"""Attaches the parts of xladump's hook to JAX once a program imports it, then runs the user's own sitecustomize.

Every Python that the job starts runs this file, so it loads little, and keeps to the syntax of Python 3.6.
"""

import importlib
import importlib.util
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

FOLDER = os.path.dirname(os.path.abspath(__file__))
PARTS = os.environ.get("XLADUMP_HOOK_PARTS", "").split()


def tell(kind: str, text: str = "") -> None:
    """Adds a line to the journal that xladump reads once the job has ended."""
    try:
        with open(os.path.join(FOLDER, "journal"), "a", encoding="utf-8", errors="replace") as journal:
            journal.write("{} {}\n".format(kind, " ".join(text.split())))
    except OSError:
        pass  # The job matters more than the hook.


def attach(name: str, jax: "ModuleType") -> None:
    """Loads a part by its path, as this folder has left sys.path."""
    try:
        spec = importlib.util.spec_from_file_location("xladump_" + name, os.path.join(FOLDER, name + ".py"))
        assert spec and spec.loader
        part = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(part)
        part.attach(jax, FOLDER, tell)
    except Exception as error:
        version = getattr(jax, "__version__", "of unknown version")
        missing = getattr(error, "name", None)
        cause = f"it lacks {missing}" if missing else repr(error)
        tell("failed", f"xladump cannot drive JAX {version} ({cause}); it is tested on 0.4.38 and 0.10.2")


class JaxFinder:
    """Lets the other finders find JAX, and calls attach once it is imported."""

    def __init__(self) -> None:
        self.searching = False

    def find_spec(self, name: str, _path: "Sequence[str] | None", _target: object = None) -> "ModuleSpec | None":
        if name != "jax" or self.searching:
            return None
        self.searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.searching = False
        if spec is None or not hasattr(spec.loader, "exec_module"):
            return spec
        assert spec.loader
        execute = spec.loader.exec_module

        def execute_and_attach(module: "ModuleType") -> None:
            execute(module)
            # A library may look for JAX without importing it, so the finder stays until now.
            if module.__name__ == "jax" and self in sys.meta_path:
                sys.meta_path.remove(self)
                for part in PARTS:
                    attach(part, module)

        vars(spec.loader)["exec_module"] = execute_and_attach
        return spec


def run_users_own() -> None:
    """Imports the sitecustomize that this one hides, if there is one."""
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != FOLDER]
    this = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


tell("loaded")
sys.meta_path.insert(0, JaxFinder())
run_users_own()
