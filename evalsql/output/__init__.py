"""Rows as tables, JSON, CSV and Parquet, and the files they go to."""
