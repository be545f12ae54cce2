"""Connect to the Dask cluster that the user names, and check that it can do the work."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from typing import Any

from gemsift import __version__
from gemsift.compute.workers import Workers, in_contact
from gemsift.errors import InputError, MissingExtraError

# Seconds: long enough for a scheduler that is there, short enough that a mistyped address is soon told.
_PATIENCE = 5
_PACKAGE, _CARRIER = "gemsift", "numpy"
_ADDRESS = re.compile(r"(?:(?:tcp|tls|wss?)://)?(?:[\w.-]+|\[[\w:.%]+\]):(?P<port>[0-9]{1,5})")


@contextmanager
def connected(scheduler: str | None, client: Any | None) -> Iterator[Workers]:
    """The cluster's workers. At the end their work is cancelled, and a client of the user's stays open."""
    if not (find_spec("dask") and find_spec("distributed")):
        raise MissingExtraError("Running on a cluster needs Dask. Run: pip install 'gemsift[dask]'")
    with ExitStack() as stack:
        client = stack.enter_context(closing(_connect(scheduler))) if client is None else _usable(client)
        with in_contact(client):
            _check_scheduler(client)
            _check_workers(client)
        yield stack.enter_context(closing(Workers(client)))


def _connect(address: Any) -> Any:
    from distributed import Client

    # Given no address, Dask would use a configured one or start a cluster.
    found = _ADDRESS.fullmatch(address.strip()) if isinstance(address, str) else None
    if not found or not 0 < int(found["port"]) < 2**16:
        raise InputError(f"A scheduler is an address such as tcp://127.0.0.1:8786, not {address!r}.")
    try:
        return Client(found[0], timeout=_PATIENCE, set_as_default=False, name="gemsift")
    except OSError as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Use the address that `dask scheduler` printed."
        ) from error
    except (ValueError, TypeError, RuntimeError) as error:  # Such as TLS without certificates.
        raise InputError(f"Could not connect to the Dask scheduler at {address}: {error}") from error


def _usable(client: Any) -> Any:
    from distributed import Client

    if not isinstance(client, Client):
        raise InputError(
            f"client must be a dask.distributed.Client, not a {type(client).__name__}. "
            "Give an address as scheduler."
        )
    if client.asynchronous or client.status != "running":
        raise InputError("The Dask client is closed or asynchronous. Give an open, ordinary client.")
    return client


def _check_scheduler(client: Any) -> None:
    try:
        client.run_on_scheduler(version, _CARRIER)
    except PackageNotFoundError as error:
        raise InputError(
            f"The Dask scheduler lacks NumPy, whose arrays it passes on. There, run: pip install {_CARRIER}"
        ) from error


def _check_workers(client: Any) -> None:
    ours, theirs = __version__, client.run(version, _PACKAGE, on_error="return")
    if not theirs:
        address = client.scheduler.address
        raise InputError(f"The Dask scheduler at {address} has no workers. Run: dask worker {address}")
    for worker, found in sorted(theirs.items()):
        # A worker that has just died does not answer, and its work will go to the others.
        if found != ours and not isinstance(found, OSError):
            has = f"gemsift {found}" if isinstance(found, str) else "no gemsift"
            raise InputError(
                f"The Dask worker at {worker} has {has}, and this is gemsift {ours}. "
                f"On every worker, run: pip install 'gemsift[dask]=={ours}'"
            )
