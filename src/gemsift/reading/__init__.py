"""Files and Python objects in, one table of records out; and what each column is for."""

from gemsift.reading.columns import Columns, choose_columns, join_texts, match_text_columns
from gemsift.reading.inputs import Data, read_records
from gemsift.reading.records import Records

__all__ = ["Columns", "Data", "Records", "choose_columns", "join_texts", "match_text_columns", "read_records"]
