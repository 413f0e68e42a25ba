"""The program inside the sandbox: an IPython shell that takes cells and answers in JSON lines.

It talks through two pipes, so it needs no socket and no folder in common with the grader. It is run
as a script, and imports nothing from the course.
"""

import builtins
import gc
import io
import json
import os
import shutil
import signal
import sys
import threading
from base64 import b64encode
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


class SetNames(dict):
    """The globals of the set's own cells.

    A name means what the set or Python made it mean, whatever the student binds to it. Only the
    names that the answers are `asked` to define, and names unknown to the set, are the student's.
    """

    def __init__(self, student: dict[str, Any], asked: list[str]) -> None:
        super().__init__(student)
        self.student, self.asked = student, set(asked)
        self.bound: dict[str, Any] = dict(student)
        self.hidden = False

    def __getitem__(self, name: str) -> Any:
        if name in self.asked:
            return self.student[name]
        if name in self.bound or name in vars(builtins) or name not in self.student:
            return super().__getitem__(name)  # After a KeyError, Python tries the builtins.
        return self.student[name]

    def __setitem__(self, name: str, value: Any) -> None:
        # Students saw the visible cells bind their names. A hidden test must not replace theirs.
        theirs = name in self.student and self.student[name] is not self.bound.get(name, self)
        if name in self.asked or not (self.hidden and theirs):
            self.student[name] = value
        self.bound[name] = value
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        # `del f`, to see whether another answer calls f, is a common test.
        theirs = name in self.asked or name not in self.bound
        if theirs or self.student.get(name, self) is self.bound[name]:
            del self.student[name]
        self.bound.pop(name, None)
        self.pop(name, None)

    def refresh(self) -> None:
        """Copy the student's names in, since `globals()` and class bodies bypass the above."""
        for name, value in self.student.items():
            if name in self.asked or not (name in self.bound or name in vars(builtins)):
                super().__setitem__(name, value)


class Channel:
    """Takes over the standard streams, so that nothing a cell prints is read as a message."""

    def __init__(self) -> None:
        self._in, self._out = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        for stream in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        self._pid, self.room = os.getpid(), 0
        self.requests: SimpleQueue[dict[str, Any]] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        for line in self._in:
            self.requests.put(json.loads(line))
        # The grader is gone.
        if os.name == "posix" and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)
        os._exit(0)

    def send(self, kind: str, **content: Any) -> None:
        if os.getpid() == self._pid:
            # The first line break ends a message that an interrupt cut short.
            self._out.write(b"\n" + json.dumps([kind, content]).encode() + b"\n")
            self._out.flush()


class Printed(io.TextIOBase):
    encoding = "utf-8"

    def write(self, text: str) -> int:
        if channel.room >= 0:
            channel.send("stream", text=text[: channel.room + 1])
            channel.room -= len(text)
        return len(text)

    def fileno(self) -> int:
        return 1


class Displayed(DisplayPublisher):
    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:  # type: ignore[override]
        channel.send("display_data", data=_as_json(data))

    def clear_output(self, wait: bool = False) -> None:
        pass


class LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def compute_format_data(self, result: Any) -> Any:
        data, metadata = super().compute_format_data(result)
        # Partial credit is read from this text, so np.float64(1.5) must show as 1.5.
        with suppress(Exception):
            value = result.item() if hasattr(result, "item") else result
            if hasattr(value, "__float__"):
                data["text/plain"] = repr(value if isinstance(value, int) else float(value))
        return data, metadata

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        channel.send("execute_result", data=_as_json(format_dict))

    def update_user_ns(self, result: Any) -> None:
        pass


class Shell(InteractiveShell):
    names: SetNames | None = None
    lines: list[str]

    @property
    def user_global_ns(self) -> dict[str, Any]:
        return self.user_module.__dict__ if self.names is None else self.names

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> None:
        self.exit_now = True

    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        self.lines = [line[:2000] for line in stb[-20:]]


def _as_json(data: dict[str, Any]) -> dict[str, str]:
    return {
        kind: b64encode(value).decode() if isinstance(value, bytes) else value
        for kind, value in data.items()
        if kind in ("text/plain", "image/png", "image/jpeg")
    }


def main() -> None:
    gc.disable()  # Most of a run is the set's imports, which collections only slow down.
    start = channel.requests.get()
    if start["tasks"]:
        import resource

        resource.setrlimit(resource.RLIMIT_NPROC, (start["tasks"], start["tasks"]))
    for source, target in start["copy"]:
        shutil.copytree(source, target, dirs_exist_ok=True, copy_function=shutil.copyfile)
    sys.path.insert(0, "")
    sys.stdout = sys.stderr = Printed()
    config = Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.xmode = "Plain"  # The default takes longer than most tests.
    config.InteractiveShell.separate_in = ""
    shell = Shell.instance(config=config, displayhook_class=LastValue, display_pub_class=Displayed)
    student, shell.lines = shell.user_ns, []
    names = SetNames(student, start["asked"])
    channel.send("done")
    while True:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        cell = channel.requests.get()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        channel.room, names.hidden = start["text"], cell["author"] == "hidden"
        shell.names = None if cell["author"] == "student" else names
        shell.user_ns = student if shell.names is None else names
        names.refresh()
        if shell.names is None and not gc.isenabled():
            gc.freeze()
            gc.enable()
        result = shell.run_cell(cell["code"])
        error = result.error_before_exec or result.error_in_exec
        if error is None:
            channel.send("done", exit=shell.exit_now)
        else:
            channel.send("done", error=type(error).__name__, traceback=shell.lines)
            shell.lines = []


if __name__ == "__main__":
    channel = Channel()
    main()
