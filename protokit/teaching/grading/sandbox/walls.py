"""How a kernel is started: under bubblewrap where that works, and with a clean environment."""

import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from protokit.teaching.grading import limits

WORKER = Path(__file__).resolve().with_name("worker.py")
PACKAGE = WORKER.parents[3]
SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"]
SYSTEM += [f"/etc/{name}" for name in ("alternatives", "fonts", "ld.so.cache", "localtime")]


@dataclass
class Launch:
    """A command, and what the worker does first: the folders it copies and its cap on tasks."""

    command: list[str]
    environment: dict[str, str]
    folder: str | None
    copy: list[tuple[str, str]]
    tasks: int = 0


@dataclass
class Walls:
    """Students' code gets a copy of `files`, sees `variables`, and never sees what is `private`."""

    files: Path
    variables: dict[str, str]
    private: list[Path] = field(default_factory=list)
    sandboxed: bool = True

    def obstacle(self) -> str:
        """Say why the sandbox cannot be used on this machine, or return ""."""
        if sys.platform != "linux":
            return "it needs Linux"
        if not shutil.which("bwrap"):
            return "bubblewrap is not installed"
        command = [*self._bubblewrap([]), sys.executable, "-c", ""]
        trial = subprocess.run(command, env=self._environment("/tmp"), capture_output=True)
        if trial.returncode == 0:
            return ""
        said = " ".join(trial.stderr.decode(errors="replace").split())[:200]
        return f"bubblewrap 0.8 or later must be allowed to run, and it said: {said}"

    def compile_libraries(self) -> None:
        """Some installers leave no bytecode, and in the sandbox each kernel would make it anew."""
        imports = "import IPython, matplotlib.pyplot; from protokit import datasets, plots"
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
        subprocess.run([sys.executable, "-P", "-c", imports], env=environment, capture_output=True)

    @contextmanager
    def launch(self) -> Iterator[Launch]:
        """Prepare one kernel. What it writes is gone when the block ends."""
        worker = [sys.executable, "-P", str(WORKER)]
        if self.sandboxed:
            shown = [(str(self.files), "/given/work"), (_caches(), "/given/matplotlib")]
            copy = [(inside, inside.replace("/given", "/tmp")) for _, inside in shown]
            # Before Linux 5.14 this cap would count all of the grader's processes too.
            linux = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
            tasks = 8 * limits.PROCESSES if linux >= (5, 14) else 0
            command = self._bubblewrap(shown) + worker
            yield Launch(command, self._environment("/tmp"), None, copy, tasks)
            return
        with TemporaryDirectory(prefix="pk-", ignore_cleanup_errors=True) as scratch:
            work = Path(scratch, "work")
            work.mkdir()
            copy = [(str(self.files), str(work)), (_caches(), str(Path(scratch, "matplotlib")))]
            yield Launch(worker, self._environment(scratch), str(work), copy)

    def _bubblewrap(self, shown: list[tuple[str, str]]) -> list[str]:
        command = [str(shutil.which("bwrap")), "--unshare-all", "--unshare-user"]
        command += ["--disable-userns", "--cap-drop", "ALL", "--die-with-parent", "--new-session"]
        command += ["--proc", "/proc", "--dev", "/dev"]
        given = sum(path.stat().st_size for path in self.files.rglob("*") if path.is_file())
        for folder, size in [("/tmp", limits.DISK_BYTES + given), ("/dev/shm", limits.DISK_BYTES)]:
            command += ["--size", str(size), "--tmpfs", folder]
        private = {path.resolve() for path in [Path.home(), *self.private] if path.exists()}
        visible = _visible(private)
        for path in visible:
            command += ["--ro-bind-try", str(path), str(path)]
        for path in _covered(private, visible):
            empty = ["--tmpfs", str(path), "--remount-ro", str(path)]
            command += empty if path.is_dir() else ["--ro-bind", os.devnull, str(path)]
        for outside, inside in shown:
            command += ["--ro-bind", outside, inside]
        command += ["--dir", "/tmp/work", "--chdir", "/tmp/work"]
        return [*command, "--remount-ro", "/dev", "--remount-ro", "/"]

    def _environment(self, home: str) -> dict[str, str]:
        needed = ["SYSTEMROOT", "COMSPEC", "PATHEXT", "LD_LIBRARY_PATH"]
        programs = os.defpath if self.sandboxed else os.environ.get("PATH", os.defpath)
        return {
            **{name: os.environ[name] for name in needed if name in os.environ},
            **dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP"], home),
            **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), programs]),
            "PYTHONPATH": os.pathsep.join([*_libraries(), str(PACKAGE.parent)]),
            "PYTHONUTF8": "1",
            "PYTHONHASHSEED": "0",  # A regrade meets sets in the same order.
            "PIP_NO_INDEX": "1",  # `%pip install` gives up at once.
            "NBGRADER_EXECUTION": "autograde",
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            "MPLCONFIGDIR": str(Path(home, "matplotlib")),
            "PROTOKIT_HOME": str(Path(home, "progress")),
            **self.variables,
        }


def _libraries() -> list[str]:
    return [entry for entry in sys.path if Path(entry).is_absolute()]


def _visible(private: set[Path]) -> list[Path]:
    """List the system and Python. Of a checkout only the package is shown, not the solutions."""
    python = [sys.prefix, sys.base_prefix, str(Path(sys.executable).resolve().parent)]
    python.append(str(Path(sys.base_prefix).resolve()))
    kept_out = [*private, Path.cwd(), *PACKAGE.parent.glob("exercises")]
    python += [entry for entry in _libraries() if not _holds(Path(entry), kept_out)]
    return sorted({PACKAGE, *map(Path, SYSTEM + python)})


def _covered(private: set[Path], visible: list[Path]) -> list[Path]:
    """List what is private but lies inside something visible, as a class in /usr/src would."""
    found = {
        path / secret.relative_to(path.resolve())
        for path in visible
        for secret in private
        if _holds(path, [secret]) and not _holds(secret, visible)
    }
    return [path for path in found if found.isdisjoint(path.parents)]


def _holds(folder: Path, paths: list[Path]) -> bool:
    return any(path.resolve().is_relative_to(folder.resolve()) for path in paths)


def _caches() -> str:
    """Return the folder with matplotlib's list of fonts, which takes seconds to make."""
    import_module("matplotlib.font_manager")
    return str(import_module("matplotlib").get_cachedir())
