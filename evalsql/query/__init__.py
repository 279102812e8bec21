"""Query files: catalog -> compiler -> engine."""
