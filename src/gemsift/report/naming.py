"""Groups' names in a page, marked so that a script can rename them everywhere."""

import re
from collections.abc import Iterable, Mapping, Sequence

from markupsafe import Markup, escape

from gemsift.results.grouping import Group
from gemsift.results.values import bare, clip

# A name's length in a table.
_TAG_LENGTH = 120


class Names:
    def __init__(self, groups: Sequence[Group], colors: Mapping[int, str]) -> None:
        self.colors = colors
        self._names = {own.group: own.name for own in groups}
        self._tags = {
            group: Markup(
                f'<a href="#group-{group}" tabindex="-1"><i class="dot" style="--color:{colors[group]}"></i>'
                f"{_marked(group, clip(name, _TAG_LENGTH))}</a>"
            )
            for group, name in self._names.items()
        }

    def tag(self, group: int) -> Markup:
        """A dot and a name that lead to the card. They are too many for each to be a stop of the Tab key."""
        return self._tags[group]

    def sentence(self, text: str, groups: Iterable[int | None]) -> Markup:
        """The first mention of each of `groups` leads to its card. Quoted text keeps its own direction."""
        waiting = {f"“{bare(self._names[group])}”": group for group in groups if group}
        pieces = re.split(f"({'|'.join([*map(re.escape, waiting), '“[^“”]*”'])})", text)
        for at, piece in enumerate(pieces):
            if at % 2 == 0:
                pieces[at] = escape(piece)
            elif group := waiting.pop(piece, None):
                pieces[at] = f'“<a href="#group-{group}">{_marked(group, piece[1:-1])}</a>”'
            else:
                pieces[at] = f"“<bdi>{escape(piece[1:-1])}</bdi>”"
        return Markup("".join(pieces))


def _marked(group: int, name: str) -> str:
    return f'<bdi data-name-of="{group}">{escape(name)}</bdi>'
