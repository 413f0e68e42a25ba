"""One Jupyter kernel that runs a student's cells under caps on time and memory."""

import logging
import os
from contextlib import suppress
from pathlib import Path
from queue import Empty
from subprocess import DEVNULL
from time import monotonic
from typing import Any

from protokit.teaching.grading.limits import MB, Limits
from protokit.teaching.grading.outputs import Outputs

TICK = 0.05  # Seconds between two looks at the kernel's memory.
GRACE = 3  # Seconds that an interrupted cell has to stop.


class Stopped(Exception):
    """The cell did not reach its end. The message completes "The cell ..."."""


class Kernel:
    """Works in `scratch`/work. After `Stopped`, `alive` says whether its variables survive."""

    def __init__(self, scratch: Path, environment: dict[str, str], limits: Limits) -> None:
        self.scratch, self.environment, self.limits = scratch, environment, limits
        self.alive = False
        self._manager: Any = None
        self._client: Any = None

    async def start(self) -> None:
        import psutil
        from jupyter_client.kernelspec import KernelSpecManager
        from jupyter_client.manager import AsyncKernelManager

        await self.stop()
        self._manager = AsyncKernelManager(
            # With no folders to search, "python3" is the Python that runs the grader.
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(self.scratch / "kernel.json"),
            log=logging.Logger("kernel", logging.CRITICAL),
        )
        # Kernels that start together can pick the same port, but not the same file. The name of
        # a socket file is limited to about 100 bytes.
        if os.name == "posix" and len(bytes(self.scratch)) < 90:
            self._manager.transport, self._manager.ip = "ipc", str(self.scratch / "ipc")
        await self._manager.start_kernel(
            cwd=self.scratch / "work",
            env=self.environment,
            extra_arguments=["--HistoryManager.enabled=False"],
            stdout=DEVNULL,
            stderr=DEVNULL,
        )
        self._process = psutil.Process(self._manager.provisioner.pid)
        self._client = self._manager.client()
        self._client.start_channels(stdin=False, hb=False, control=False)
        await self._client.wait_for_ready(timeout=120)
        self.alive = True

    async def stop(self) -> None:
        """End the kernel and the processes that it started."""
        manager, client = self._manager, self._client
        self._manager, self._client, self.alive = None, None, False
        if client:
            client.stop_channels()
        if manager and manager.has_kernel:
            await manager.shutdown_kernel(now=True)

    async def run(self, code: str, outputs: Outputs) -> None:
        """Run one cell. An exception in it goes to `outputs`; a broken cap raises `Stopped`."""
        request = self._client.execute(
            code, store_history=False, allow_stdin=False, stop_on_error=False
        )
        reply = await self._wait(request, outputs, self.limits.seconds)
        if reply is None:
            await self._manager.interrupt_kernel()
            if await self._wait(request, outputs, GRACE) is None:
                await self.stop()
            raise Stopped(f"timed out after {self.limits.seconds} s")
        if any(item.get("source") == "ask_exit" for item in reply.get("payload", [])):
            await self.stop()
            raise Stopped("shut the kernel down")
        if reply["status"] != "ok":
            outputs.fail(
                reply.get("ename", "Error"), reply.get("evalue", ""), reply.get("traceback")
            )

    async def _wait(self, request: str, outputs: Outputs, seconds: float) -> dict[str, Any] | None:
        """Collect output until the cell ends, and return its reply, or None if time runs out."""
        deadline, looked, reply = monotonic() + seconds, monotonic(), None
        while monotonic() < deadline:
            # The reply decides the result, because a flooded output channel loses messages.
            message = await _receive(self._client.iopub_channel, request)
            if message:
                outputs.add(message["msg_type"], message["content"])
            idle = message and message["content"].get("execution_state") == "idle"
            if reply is None and (idle or await self._client.shell_channel.msg_ready()):
                reply = await _receive(self._client.shell_channel, request)
                if reply:
                    deadline = monotonic() + (0 if idle else GRACE)
            elif idle:
                break
            if reply is None and monotonic() - looked > TICK:
                await self._check_health()
                looked = monotonic()
        return reply["content"] if reply else None

    async def _check_health(self) -> None:
        import psutil

        if not await self._manager.is_alive():
            await self.stop()
            raise Stopped("crashed the kernel")
        used = 0
        with suppress(psutil.Error):  # A process can end while it is measured.
            for process in [self._process, *self._process.children(recursive=True)]:
                used += process.memory_info().rss
        if used > self.limits.megabytes * MB:
            await self.stop()
            raise Stopped(f"used more than {self.limits.megabytes} MB of memory")


async def _receive(channel: Any, request: str) -> dict[str, Any] | None:
    try:
        message = await channel.get_msg(timeout=TICK)
    except Empty:
        return None
    return dict(message) if message["parent_header"].get("msg_id") == request else None
