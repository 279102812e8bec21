"""Which column is which field, and the SQL that gives it that field's type."""
