"""Finding the files that the user means, and getting at their bytes."""
