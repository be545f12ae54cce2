"""Every command and public estimator beside its peer: at a small size, a usual one, and ten times that.

Commands are timed as processes, against a script of the peer's, with the peak of their largest process.
Estimators are timed warm, with the memory that the call adds. Quick runs are repeated, and the shortest
counts. A peer is stopped once it is well behind, and its time is then a bound. The memory needs Linux.
No input here was used for tuning. The worst ratio comes first.
"""

from common import header, show  # isort: skip

import argparse
import math
import multiprocessing
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from corner_cases import commands, estimators
from corner_cases.inputs import Inputs

SIZES = ("small", "usual", "large")
# A run that takes longer is not repeated.
QUICK = 0.7
# A process inherits its parent's peak memory, so commands are started from this small one.
LAUNCHER = """
import os, signal, sys, time
limit, *command = sys.argv[1:]
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
start = time.perf_counter()
child = os.posix_spawn(command[0], command, os.environ, file_actions=quiet, setpgroup=0)
for number in (signal.SIGALRM, signal.SIGINT):
    signal.signal(number, lambda *_: os.killpg(child, signal.SIGKILL))
signal.setitimer(signal.ITIMER_REAL, float(limit))
_, status, usage = os.wait4(child, 0)
print(time.perf_counter() - start, usage.ru_maxrss // 1024, status)
"""


@dataclass(frozen=True, order=True)
class Run:
    seconds: float
    megabytes: int | None
    stopped: bool = False

    def cells(self):
        bound = "> " * self.stopped
        return f"{bound}{self.seconds:.3g}", "" if self.megabytes is None else f"{bound}{self.megabytes:,}"


def patience(ours, longest):
    """Seconds to wait for the peer: enough to show a lead of ten if that is quick, and always one of two."""
    return max(min(max(10 * ours.seconds, 1), longest), 2.1 * ours.seconds)


def run_process(command, limit=600):
    launched = [sys.executable, "-S", "-c", LAUNCHER, *map(str, (limit, *command))]
    done = subprocess.run(launched, capture_output=True, text=True, check=True)
    seconds, megabytes, status = map(float, done.stdout.split())
    if status and seconds < limit:
        raise SystemExit(f"This failed: {command}\n{done.stderr}")
    return Run(min(seconds, limit), int(megabytes), bool(status))


def best_process(command, limit=600):
    first = run_process(command, limit)
    return first if first.seconds > QUICK else min(first, run_process(command), run_process(command))


def time_command(name, inputs, sizes, arguments):
    case = commands.CASES[name]
    ours = [sys.executable, "-m", "gemsift"]
    run_process(ours + case.lines(inputs, case.sizes[0], arguments)[0])  # Compiles the kernels.
    for size in dict.fromkeys(case.sizes[at] for at in sizes):
        own, peer = case.lines(inputs, size, arguments)
        first = best_process(ours + own)
        limit = 600 if name == commands.BERTOPIC else patience(first, arguments.longest)
        yield f"`{name}`", case, size, first, peer and best_process(peer, limit)


class Worker:
    """A process that runs one side of one estimator's case, so that it can be stopped."""

    def __init__(self, name, side, warm_up):
        self.request, self.process = (name, side, warm_up, QUICK), None

    def run(self, path, limit=600):
        if self.process is None:
            context = multiprocessing.get_context("forkserver")
            context.set_forkserver_preload([estimators.__name__, *estimators.PEER_MODULES])
            self.pipe, far = context.Pipe()
            self.process = context.Process(target=estimators.serve, args=(far, *self.request), daemon=True)
            self.process.start()
            far.close()
        self.pipe.send(path)
        self.pipe.recv()  # The input is loaded.
        if not self.pipe.poll(limit):
            self.stop()
            return Run(limit, None, True)
        megabytes = self.pipe.recv()
        return Run(self.pipe.recv(), megabytes)

    def stop(self):
        if self.process is not None:
            self.process.kill()
            self.process.join()
            self.process = None


def time_estimator(name, inputs, sizes, arguments):
    case = estimators.CASES[name]
    ours, peer = (Worker(name, side, inputs.pickled(case.kind, case.sizes[0])) for side in ("ours", "theirs"))
    for size in (case.sizes[at] for at in sizes):
        first = ours.run(path := inputs.pickled(case.kind, size))
        yield f"`{name}`", case, size, first, peer.run(path, patience(first, arguments.longest))
    ours.stop()
    peer.stop()


def as_row(name, case, size, ours, peer):
    """The ratio to sort by, and the cells."""
    ratio = peer.seconds / ours.seconds if peer else math.inf
    shown = f"{'> ' * peer.stopped}{ratio:.{1 if ratio >= 1 else 2}f}" if peer else ""
    times, memories = zip(ours.cells(), peer.cells() if peer else ("", ""), strict=True)
    return ratio, (name, case.peer, f"{size:,}", *times, shown, *memories)


def main():
    names = [*commands.CASES, *estimators.CASES]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds SET/docs.csv.gz")
    parser.add_argument(
        "--only", nargs="+", choices=[*names, "commands", "estimators"], metavar="NAME",
        help=f"commands, estimators, or any of: {', '.join(names)}",
    )  # fmt: skip
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--longest", type=float, default=10, help="seconds after which a peer is stopped")
    parser.add_argument("--markitdown", default=sys.executable, help="a Python that has MarkItDown")
    parser.add_argument("--bertopic", help="a Python that has BERTopic, which is left out otherwise")
    arguments = parser.parse_args()
    asked = set(arguments.only or names)
    asked.update(*(part.CASES for part in (commands, estimators) if part.__name__.split(".")[1] in asked))
    if not arguments.bertopic:
        asked.discard(commands.BERTOPIC)
    sizes, rows = sorted(map(SIZES.index, arguments.sizes)), []
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(arguments.data, Path(folder))
        for name in filter(asked.__contains__, names):
            timer = time_command if name in commands.CASES else time_estimator
            for timed in timer(name, inputs, sizes, arguments):
                rows.append(as_row(*timed))
                print(*rows[-1][1], sep="  ", file=sys.stderr)
    header("gemsift", "peer", "size", "gemsift, s", "peer, s", "times faster", "gemsift, MB", "peer, MB")
    for _, cells in sorted(rows):
        show(*cells)


if __name__ == "__main__":
    main()
