select distinct arm, task, dataset, metric, series_key from _results join _series using (series_key) where arm in ?
