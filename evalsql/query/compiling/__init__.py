"""Rendering a query and the steps that it reads."""
