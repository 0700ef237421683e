"""Finds what ties a table's rows to one another: an identifier that repeats, or an order in time."""

from webapp.tables.structure import groups, times
from webapp.tables.table import Table


def survey(table: Table) -> None:
    """Mark the table's columns that are groups or times. Only likely columns are read, and only in part."""
    for column in table.columns.values():
        times.survey(table, column)
        column.grouping = groups.grouping_of(table, column)
        if column.grouping:
            column.grouping.constant = groups.constant_columns(table, column)
