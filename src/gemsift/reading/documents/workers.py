"""Run parsers in processes of their own, where one that crashes or hangs costs only its file.

Each worker is a fresh interpreter that runs `serve`. Unlike those of `multiprocessing`, it neither
imports the user's script nor copies a process that has threads, so it needs no main guard and is safe in a
notebook and after a fork. A worker is given bytes and never a path.
"""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from gemsift.compute.blocks import thread_count
from gemsift.errors import GemsiftError
from gemsift.reading import limits
from gemsift.reading.documents.outline import UnreadableError

_MOST_WORKERS = 16  # Past this, the one process that feeds them is the limit.
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "POLARS_MAX_THREADS"), "1")
_POLL_SECONDS = 0.1
_READY = b"gemsift worker ready\n"


class Worker:
    """A process that starts when it is first needed, and again after it dies."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self.stopped = False

    def call[Output](self, function: Callable[..., Output], *arguments: Any) -> Output:
        process = self._process or self._start()
        assert process.stdin
        assert process.stdout
        started, seconds = time.monotonic(), limits.MAX_SECONDS
        try:
            pickle.dump((function, arguments, seconds), process.stdin)
            process.stdin.flush()
            failed, outcome = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.close()
            if time.monotonic() - started >= seconds:
                raise UnreadableError(f"took longer to read than the limit of {seconds:g} seconds") from error
            raise UnreadableError("crashed its reader: it is damaged, or needs too much memory") from error
        if failed:
            raise outcome
        return outcome

    def _start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self.stopped:
                raise UnreadableError("was not read, because the run was stopped")
            process = self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C goes to the caller, which then stops the workers.
            )
        assert process.stdout
        if not any(line.endswith(_READY) for line in process.stdout):
            raise GemsiftError(f"Could not start {sys.executable} to read documents. Reinstall gemsift.")
        return process

    def stop(self) -> None:
        """Safe to call while another thread waits in `call`."""
        with self._lock:
            self.stopped = True
            if process := self._process:
                process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()
            process.wait()


def map_with_workers[Item, Output](
    function: Callable[[Worker, Item], Output], items: Iterable[Item]
) -> list[Output]:
    """`function` of a worker and each item, in order. Items are drawn only as workers fall free."""
    workers = [Worker() for _ in range(min(thread_count(), _MOST_WORKERS))]
    queue, lock = enumerate(items), threading.Lock()
    results: dict[int, Output] = {}

    def drive(worker: Worker) -> None:
        try:
            while not worker.stopped:
                with lock:
                    drawn = next(queue, None)
                if drawn is None:
                    return
                results[drawn[0]] = function(worker, drawn[1])
        finally:
            worker.close()

    with ThreadPoolExecutor(len(workers)) as pool:
        try:
            running = {pool.submit(drive, worker) for worker in workers}
            while running:
                # Once Polars has set its signal handler, Ctrl-C does not end a wait that has no timeout.
                done, running = wait(running, _POLL_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
        finally:
            for worker in workers:
                worker.stop()
    return [results[at] for at in range(len(results))]


def _limit_memory() -> None:
    with suppress(ImportError, ValueError, OSError):  # Not every system has this limit.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (limits.MAX_PARSER_MEMORY, limits.MAX_PARSER_MEMORY))


def _exit_after(seconds: float | None) -> None:
    """Neither timer needs the interpreter, so they also end a loop inside a C library. None cancels."""
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, seconds or 0)
    elif seconds:  # Windows. This starts a thread for each file, which is slower.
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def serve() -> None:
    """The worker's side. It ends with an error when the caller has gone."""
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not land among the replies.
    _limit_memory()
    reply = _READY
    while True:
        replies.write(reply)
        replies.flush()
        function, arguments, seconds = pickle.load(requests)
        _exit_after(seconds)
        try:
            reply = pickle.dumps((False, function(*arguments)))
        except Exception as error:
            reply = pickle.dumps((True, error))
        _exit_after(None)
