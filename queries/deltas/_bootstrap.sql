/*
help = "The paired percentile bootstrap interval of each comparison."
*/
select comparison, error('--method bootstrap is not built yet') as bootstrap_ci_low, null as bootstrap_ci_high
from {{ ref('_comparisons') }}
