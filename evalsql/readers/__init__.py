"""From files to rows of results. A row travels through:

files/                 finding and unpacking what the user gave
formats/, harnesses/   parsing it
staging/               a temporary table with the file's own columns
columns/               matching those to the fields in case_fields.py, and normalising their values
keys/                  telling apart rows that their columns leave alike: runs, repeats and tasks
computing/             adding the metrics that --compute asks for, from the counts in counts.py

result_tables.py takes results that way, by harness_tables.py for a harness's or a recipe's runs. lookup_tables.py takes
the small tables that describe them.
"""
