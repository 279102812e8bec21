/*
help = "The worst cases of the gate's datasets and metrics."
*/
from {{ ref('_counted_cases', using={'_requested': '_gated'}) }}
