"""Reports: a list of queries that share one scan, and the templates that present their rows."""
