"""Loads a workbook with Polars, and does nothing else with it."""

import sys

import polars

print(len(polars.read_excel(sys.argv[1])))
