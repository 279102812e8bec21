"""The Jinja that query files are written in, and how values and line numbers pass through it."""
