"""Subword tokenizers, as encoders need them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer


class PieceTokenizer:
    """Turns texts into piece numbers, unpadded, from a `tokenizer.json`.

    Works with tokenizers before and after 1.0, because the transformers package still needs the older.
    """

    def __init__(self, path: Path, longest: int | None = None) -> None:
        tokenizer: Any = Tokenizer.from_file(str(path))
        if hasattr(tokenizer, "compile"):
            tokenizer.padding = tokenizer.truncation = None
            tokenizer = tokenizer.compile()
        else:
            tokenizer.no_padding()
            tokenizer.no_truncation()
        self._tokenizer, self._longest = tokenizer, longest

    def pieces(self, texts: Sequence[str], *, special: bool) -> list[list[int]]:
        """Each text's pieces. One that is too long keeps its last piece, which marks the end."""
        rows = [row.ids for row in self._tokenizer.encode_batch(list(texts), add_special_tokens=special)]
        if self._longest is None:
            return rows
        return [row if len(row) <= self._longest else row[: self._longest - 1] + row[-1:] for row in rows]
