"""Loads an lm-eval samples file with pandas, and does nothing else with it."""

import sys

import pandas

print(len(pandas.read_json(sys.argv[1], lines=True)))
