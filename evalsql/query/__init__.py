"""From a query's file to its rows: files -> compiling -> engines -> answer."""
