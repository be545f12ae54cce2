import polars as pl
import pytest

from gemsift.errors import InputError
from gemsift.reading import limits, read_records


@pytest.mark.parametrize(("memory", "most"), [(0, 2 * 10**8), (64 * 10**9, 10**9), (10**13, 2**32 - 1)])
def test_the_limit_on_cells_grows_with_the_memory(monkeypatch, memory, most):
    monkeypatch.setattr(limits, "_memory", lambda: memory)
    limits.check_shape(most // 5, 5, "big.csv")
    with pytest.raises(InputError, match=f"big.csv spans 5 columns .* {most:,} cells"):
        limits.check_shape(most // 5 + 1, 5, "big.csv")


def test_a_containers_memory_counts_if_it_is_less(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "_CONTAINER_LIMIT", file := tmp_path / "memory.max")
    machine = limits._memory.__wrapped__()
    for text, expected in (("max\n", machine), ("4096\n", 4096)):
        file.write_text(text)
        assert limits._memory.__wrapped__() == expected


def test_parts_are_held_to_the_limit_together(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "_MOST_CELLS", 100)
    for name in "ab":
        pl.DataFrame({"x": range(30), "y": range(30)}).write_parquet(tmp_path / f"{name}.parquet")
    assert read_records(tmp_path / "a.parquet").table.height == 30
    with pytest.raises(InputError, match="2 columns and 60 rows"):
        read_records(tmp_path)
