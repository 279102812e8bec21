"""What is known before any scan: each metric's definition, and what the compared results are like."""
