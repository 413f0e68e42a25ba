"""One kernel that runs a student's cells under caps on time, memory and processes."""

import asyncio
import json
import os
import signal
from contextlib import ExitStack, suppress
from subprocess import DEVNULL, PIPE
from time import monotonic
from typing import Any

import psutil

from protokit.teaching.grading import limits
from protokit.teaching.grading.outputs import Outputs
from protokit.teaching.grading.sandbox.walls import Walls

TICK = 0.1  # Seconds between two looks at the kernel's processes.
GRACE = 3  # Seconds that an interrupted cell has to stop.


class Stopped(Exception):
    """The cell did not reach its end. The message completes "The cell ..."."""


class OurFault(Exception):
    """The run failed for a reason that is not the student's, so it yields no score."""


class Kernel:
    """After `Stopped`, `alive` says whether its variables survive.

    `seconds` is the time charged so far: computing and sleeping count, but waiting for a core does
    not, so a busy machine costs a student nothing.
    """

    def __init__(self, walls: Walls, asked: list[str], megabytes: int) -> None:
        self.walls, self.asked, self.megabytes = walls, asked, megabytes
        self.alive, self.was_killed, self.seconds = False, False, 0.0
        self._process: Any = None
        self._cleanup = ExitStack()

    async def start(self) -> None:
        await self.stop()
        launch = self._cleanup.enter_context(self.walls.launch())
        self._process = await asyncio.create_subprocess_exec(
            *launch.command,
            env=launch.environment,
            cwd=launch.folder,
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            start_new_session=True,
            limit=2 * limits.PICTURE_CHARACTERS,
        )
        self._cpu, self._looked = 0.0, monotonic()
        self._send(
            copy=launch.copy, tasks=launch.tasks, asked=self.asked, text=limits.TEXT_CHARACTERS
        )
        try:
            if await self._wait(Outputs(), limits.OUR_SECONDS) is None:
                raise Stopped("took too long")
        except Stopped as reason:
            raise OurFault(f"the kernel did not start (it {reason})") from None
        self._worker, self.alive = self._family()[-1], True

    async def stop(self) -> None:
        """End the kernel and the processes that it started."""
        if self._process:
            for member in self._family():
                with suppress(psutil.Error):
                    member.kill()
            if os.name == "posix":  # Without a sandbox, orphans are found only by their group.
                with suppress(OSError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            process, self._process, self.alive = self._process, None, False
            with suppress(TimeoutError):
                await asyncio.wait_for(process.communicate(b"\n"), GRACE)
        self._cleanup.close()

    async def run(self, code: str, author: str, outputs: Outputs, seconds: int) -> None:
        """Run one cell. An exception in it goes to `outputs`; a broken cap raises `Stopped`."""
        self._send(code=code, author=author)
        reply = await self._wait(outputs, seconds)
        if reply is None:
            with suppress(psutil.Error, ValueError):  # Windows cannot send this signal.
                self._worker.send_signal(signal.SIGINT)
            with suppress(Stopped):
                reply = await self._wait(outputs, GRACE)
            if reply is None:
                await self.stop()
            raise Stopped(f"timed out after {seconds} s")
        if reply.get("exit"):
            await self.stop()
            raise Stopped("shut the kernel down")
        if "error" in reply:
            outputs.fail(str(reply["error"]), "", list(map(str, reply.get("traceback", []))))

    def _send(self, **request: Any) -> None:
        self._process.stdin.write(json.dumps(request).encode() + b"\n")

    async def _wait(self, outputs: Outputs, seconds: float) -> dict[str, Any] | None:
        """Collect output until the cell ends, and return its reply, or None if time runs out."""
        allowed = self.seconds + seconds
        patience = monotonic() + limits.PATIENCE * max(seconds, 10)
        while self.seconds < allowed:
            # A line that is cut, too long or not ours is skipped.
            with suppress(TimeoutError, ValueError, TypeError, KeyError, AttributeError):
                async with asyncio.timeout(TICK):
                    line = await self._process.stdout.readline()
                if not line:
                    await self._crashed()
                kind, content = json.loads(line)
                if kind == "done":
                    return dict(content)
                outputs.add(kind, content)
            if monotonic() - self._looked > TICK:
                await self._look(min(monotonic() - self._looked, 2 * TICK))
                self._looked = monotonic()
            if monotonic() > patience:
                raise OurFault("the machine was too busy")
        return None

    async def _crashed(self) -> None:
        with suppress(TimeoutError):
            # The system ends processes in this way when the machine runs out of memory.
            self.was_killed |= await asyncio.wait_for(self._process.wait(), GRACE) in (-9, 137)
        await self.stop()
        raise Stopped("crashed the kernel")

    async def _look(self, elapsed: float) -> None:
        """Charge the time since the last look, and check the other caps."""
        family, memory, cpu, asleep = self._family(), 0, 0.0, True
        for member in family:
            with suppress(psutil.Error), member.oneshot():  # It may end while it is measured.
                memory += member.memory_info().rss
                cpu += sum(member.cpu_times()[:4])
                asleep = asleep and _is_asleep(member)
        self.seconds += max(cpu - self._cpu, elapsed * asleep)
        self._cpu = cpu
        if self._process.returncode is not None:
            await self._crashed()
        if len(family) > limits.PROCESSES:
            await self.stop()
            raise Stopped(f"started more than {limits.PROCESSES} processes")
        if memory > self.megabytes * limits.MB:
            await self.stop()
            raise Stopped(f"used more than {self.megabytes} MB of memory")

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self._process.returncode is None:
                first = psutil.Process(self._process.pid)
                return [first, *first.children(recursive=True)]
        return []


def _is_asleep(process: psutil.Process) -> bool:
    """Tell waiting by choice from waiting for a core or for the disk."""
    idle = (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)
    if process.status() not in idle:
        return False
    threads = process.threads() if psutil.LINUX else []
    return all(psutil.Process(thread.id).status() in idle for thread in threads)
