"""Settles which arm, case and repeat each row of an ordinary table is, where its columns alone leave rows alike."""

from evalsql.readers.keys import arms, folders, repeats
from evalsql.readers.keys.batch import Batch
from evalsql.readers.read_options import ReadOptions


def tell_apart(batch: Batch, options: ReadOptions) -> None:
    if not batch.tables:
        return
    repeats.number_labels(batch)
    if options.knobs:
        arms.by_knobs(batch, options)
    if options.duplicates == "refuse":
        return
    arms.by_column(batch, options, only_folders=True)
    if not options.duplicates:
        repeats.by_column(batch)
    if options.duplicates != "last":
        folders.read_files(batch, are_repeats=options.duplicates == "repeats")
    arms.by_column(batch, options)
    if options.duplicates:
        repeats.settle(batch, options.duplicates)
    else:
        arms.by_dated_files(batch, options)
        repeats.by_recipe(batch)
        repeats.of_samples(batch)
