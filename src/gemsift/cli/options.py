"""The kinds of option, and the options that several commands share. Each is its job's keyword."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

# The jobs check the places themselves, and say more about what is wrong with one.
PATH = click.Path(readable=False, path_type=Path)


def option[Command: Callable[..., Any]](
    names: str, metavar: str, help: str, **settings: Any
) -> Callable[[Command], Command]:
    return click.option(*names.split(), metavar=metavar, help=help, **settings)


def flag[Command: Callable[..., Any]](name: str, help: str) -> Callable[[Command], Command]:
    return click.option(name, is_flag=True, help=help)


repeated = partial(option, multiple=True)
number = partial(option, type=int)
path = partial(option, type=PATH)
output = partial(path, "--output -o")


def file_or_pipe[Command: Callable[..., Any]](metavar: str, help: str) -> Callable[[Command], Command]:
    """An output for which - means what leaving it out means."""
    return output(metavar, help, callback=lambda _, __, given: None if given == Path("-") else given)


inputs = click.argument(
    "inputs",
    nargs=-1,
    required=True,
    type=PATH,
    metavar="INPUT...",
    help="Files or folders, or - for standard input.",
    callback=lambda _, __, given: list(given),
)
jobs = number("--jobs", "N", "Threads to use. [default: all cores]")
scheduler = option("--scheduler", "ADDRESS", "Work on this Dask cluster, such as tcp://10.0.0.5:8786.")
text = repeated("--text", "COL", "Group by this text; repeatable. [default: the column of prose]")
count = number("-k", "N", "Exactly N groups. [default: found from the data]")
record_id = option("--id", "COL", "The column that identifies a record.")
ignore = repeated("--ignore", "COL", "Leave this column alone; repeatable.")
encoder = option(
    "--encoder", "NAME", "static, none, or a transformer's hub name or folder.", default="static"
)
language = option("--language", "CODE", "Such as en or de. [default: detected]")
stop_words = path(
    "--stop-words", "FILE", "The words to drop, in place of those that `gemsift stop-words` prints."
)
stemmer = option(
    "--stemmer", "NAME", "snowball, porter, lemma (dictionary forms) or none.", default="snowball"
)
spacy_model = option("--model", "NAME", "A spaCy model or its folder. [default: the language's small one]")
seed = number("--seed", "N", "Chooses the sample and the resamples.", default=0)
