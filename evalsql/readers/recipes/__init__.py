"""Formats that are only a mapping, each described by one TOML file in builtin/. docs/recipes.md has the language.

shelf.py tells which recipes could be about a file, recipe.py parses one, and running.py follows it.
"""
