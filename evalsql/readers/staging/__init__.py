"""Rows as their files hold them, in temporary tables."""
