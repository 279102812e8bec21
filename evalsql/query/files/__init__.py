"""What there is to run: query files, functions, their parameters, and the project file."""
