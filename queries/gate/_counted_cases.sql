/*
help = "The worst cases among those that the gate counts."
*/
from {{ ref('_worst_cases', using={'_repeats': '_counted_repeats'}) }}
