"""Changes to what is stored: `note`, `rm` and `mv`."""
