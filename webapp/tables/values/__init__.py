"""What one cell means: a number, a date, a unit, a code, a spelling or a mark of nothing."""
