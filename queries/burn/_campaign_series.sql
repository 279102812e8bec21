/*
help = "The stored results that a ledger's arms can name, with formulas that are computed from them."
*/
select series_key, arm, dataset, metric from {{ ref('_metrics', metric=none, dataset=none) }}
