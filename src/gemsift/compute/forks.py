"""Keep gemsift working in a forked process.

Polars' threads do not survive a fork, and a child that needs them waits for ever. So if Polars was
loaded before the fork, the child hands its calls to a fresh interpreter, which it starts once.
"""

import copyreg
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any


class _StandIn:
    """The fresh interpreter. It ends when this process closes the pipe, by exiting or otherwise."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None

    def call(self, *request: Any) -> Any:
        message = pickle.dumps((os.getcwd(), *request))
        with self.lock:
            process = self.process or subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {__name__} as forks; forks.serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
            assert process.stdin
            assert process.stdout
            # Forgotten until it has answered, so that an interrupted call leaves no stale reply.
            self.process = None
            process.stdin.write(message)
            process.stdin.flush()
            failed, outcome = pickle.load(process.stdout)
            self.process = process
        if failed:
            raise outcome
        return outcome


_stand_in: _StandIn | None = None


def _after_fork() -> None:
    global _stand_in
    if polars := sys.modules.get("polars"):
        _stand_in = _StandIn()
        # Polars' own pickling needs its threads too.
        copyreg.pickle(
            polars.Series, lambda cells: (polars.Series, (cells.name, cells.to_list(), cells.dtype))
        )
        copyreg.pickle(polars.DataFrame, lambda table: (polars.DataFrame, (table.get_columns(),)))


def watch_forks() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_after_fork)


def fork_safe[**Parameters, Output](function: Callable[Parameters, Output]) -> Callable[Parameters, Output]:
    """Wrap a function that uses Polars. Its result and arguments, except `progress`, must pickle."""

    @wraps(function)
    def call(*arguments: Parameters.args, **options: Parameters.kwargs) -> Output:
        if _stand_in is None:
            return function(*arguments, **options)
        options.pop("progress", None)
        given = [list(value) if isinstance(value, Iterator) else value for value in arguments]
        return _stand_in.call(call, given, options)

    return call


def serve() -> None:
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    while requests.peek(1):  # type: ignore[union-attr]
        folder, function, arguments, options = pickle.load(requests)
        try:
            os.chdir(folder)
            reply = pickle.dumps((False, function(*arguments, **options)))
        except Exception as error:
            reply = pickle.dumps((True, error))
        replies.write(reply)
        replies.flush()
