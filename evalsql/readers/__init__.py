"""Readers: each turns one kind of file into rows for the normalising step."""
