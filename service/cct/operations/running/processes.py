"""A pool of local processes.

In the standard library's pool one dead process fails every call and ruins the pool, and its processes
outlive a killed parent. Here a death fails one call, and a process ends when its parent does or when it
has been idle for a while, which gives its memory back.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from cct_store.errors import Internal

Result = TypeVar("Result")

IDLE_SECONDS = 300
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
"""Processes that each spread small matrix products over all cores only hold each other up."""


class ProcessDied(Internal, BrokenExecutor):
    """A process ended in the middle of a call."""


class _Process:
    def __init__(self, niceness: int) -> None:
        self.popen = subprocess.Popen(
            [sys.executable, "-P", "-m", "cct.operations.running.worker", str(niceness)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**_ONE_THREAD, **os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self.retirement: threading.Timer | None = None

    def call(self, request: bytes) -> tuple[Any, BaseException | None]:
        assert self.popen.stdin and self.popen.stdout
        try:
            pickle.dump(request, self.popen.stdin)
            self.popen.stdin.flush()
            reply = pickle.load(self.popen.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.popen.kill()
            status = self.popen.wait()
            raise ProcessDied(f"Its process died (status {status}), perhaps for lack of memory.") from None
        outcome: tuple[Any, BaseException | None] = pickle.loads(reply)
        return outcome

    def end(self) -> None:
        if self.retirement:
            self.retirement.cancel()
        with suppress(OSError), self.popen:
            self.popen.kill()


class ProcessPool(Executor):
    def __init__(self, size: int, niceness: int) -> None:
        self._niceness = niceness
        self._callers = ThreadPoolExecutor(size, thread_name_prefix="cct-pool")
        self._lock = threading.Lock()
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()
        self._closed = False

    def submit(self, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return self._callers.submit(self._call, pickle.dumps((function, args, kwargs)))

    def _call(self, request: bytes) -> Any:
        process = self._take()
        try:
            result, error = process.call(request)
        finally:
            self._put_back(process)
        if error is not None:
            raise error
        return result

    def _take(self) -> _Process:
        with self._lock:
            if self._closed:
                raise ProcessDied("The service is stopping.")
            while self._idle and self._idle[-1].popen.poll() is not None:
                self._idle.pop().end()
            process = self._idle.pop() if self._idle else _Process(self._niceness)
            if process.retirement:
                process.retirement.cancel()
            self._busy.add(process)
            return process

    def _put_back(self, process: _Process) -> None:
        with self._lock:
            self._busy.remove(process)
            self._idle.append(process)
            process.retirement = threading.Timer(IDLE_SECONDS, self._retire, [process])
            process.retirement.daemon = True
            process.retirement.start()

    def _retire(self, process: _Process) -> None:
        with self._lock:
            if process in self._idle:
                self._idle.remove(process)
                process.end()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, calls that are under way are ended too."""
        if cancel_futures:
            self._callers.shutdown(wait=False, cancel_futures=True)
            with self._lock:
                self._closed = True
                for process in self._busy:
                    process.popen.kill()
        self._callers.shutdown()
        for process in list(self._idle):
            self._retire(process)
