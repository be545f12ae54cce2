"""gemsift stop-words"""

import click

from gemsift.cli.terminal import reporting_errors


@click.command()
@click.argument("language", metavar="CODE", help="Such as en or de.")
def stop_words(language: str) -> None:
    """Print the words that are dropped from a language.

    Edit them, and pass the file to cluster --stop-words.

    Example: gemsift stop-words en > words.txt
    """
    from gemsift.language.lexicons import stop_words as listed

    with reporting_errors():
        click.echo("\n".join(sorted(listed(language))).encode())
