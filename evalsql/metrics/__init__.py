"""What defines a metric: its fields, and formulas over sums."""
