"""Each format, from a file to a staged table."""
