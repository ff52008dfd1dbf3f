"""The one reader of users' tables, CSV or xlsx. It can write a table back with only some cells changed."""

from playbench.tables.columns import Column, Numbers
from playbench.tables.table import Table, naming, write_table

__all__ = ["Column", "Numbers", "Table", "naming", "write_table"]
