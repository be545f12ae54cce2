"""gemsift stop-words"""

from typing import Annotated

import typer

from gemsift.cli.terminal import reporting_errors


def stop_words(language: Annotated[str, typer.Argument(metavar="CODE", help="Such as en or de.")]) -> None:
    """Print the words that are dropped from a language.

    Edit them, and pass the file to cluster --stop-words.

    Example: gemsift stop-words en > words.txt
    """
    from gemsift.language.lexicons import stop_words as listed

    with reporting_errors():
        typer.echo("\n".join(sorted(listed(language))).encode())
