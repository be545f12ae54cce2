"""A guide as the text of its file."""

import json
from collections.abc import Mapping
from typing import Any

from gemsift.reading.guide import ROW_FIELDS, Guide

_HEADER = """\
# The codebook of these groups. Edit it and pass it back with --guide; gemsift never overwrites your edits.
#
# In a [[group]], change the name or add any of these:
#   keywords = ["refund", "money back"]    rows = [12, 40]    what belongs here; similar records follow
#   strength = 2          how far they follow; 1 by default
#   move = [17]           records that belong here, with none following
#   pin = [17]            ban = [3]        records to quote first, or never
#   merge = ["KEY"]       split = 2        discard = true
# A new [[group]] needs only a name. A key identifies a group of the model, whatever it is called.
# At the top, stop_words = ["acme"] drops words. At the end, [values.plan] above Paid = ["Plus", "Family"]
# merges a column's values.
"""


def guide_text(guide: Guide, remarks: Mapping[str, str]) -> str:
    """`remarks` holds a comment for some of the groups, by key."""
    table = guide.as_table()
    entries, values = table.pop("group"), table.pop("values", {})
    blocks = [_HEADER + _lines(table)]
    for entry in entries:
        remark = remarks.get(entry.get("key", ""))
        blocks.append((f"# {_string(remark)[1:-1]}\n" if remark else "") + f"[[group]]\n{_lines(entry)}")
    for column, merges in values.items():
        quoted = {_string(new): old for new, old in merges.items()}
        blocks.append(f"[values.{_string(column)}]\n{_lines(quoted)}")
    return "\n".join(blocks)


def _lines(table: Mapping[str, Any]) -> str:
    return "".join(f"{name} = {_value(value, name in ROW_FIELDS)}\n" for name, value in table.items())


def _value(value: Any, rows: bool) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(_value(item, rows) for item in value)}]"
    if not isinstance(value, str):
        return json.dumps(value)
    plain = rows and value.isascii() and value.isdigit() and len(value) < 16 and value[0] != "0"
    return value if plain else _string(value)


def _string(text: str) -> str:
    """TOML's escapes are JSON's, but it forbids the delete character, and a bare \\xa0 is read as a space."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f").replace("\xa0", "\\u00a0")
