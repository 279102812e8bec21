/*
help = "Says so when an arm has no repeats, since an empty list would read as a clean bill of health."
*/
select null as refusal, quoted({{ arm }}) || ' has one run of each case, so nothing can disagree. Ingest repeats to find flaky cases.' as note
from {{ ref('_comparisons', using={'_requested': '_each_arm'}) }}
having not bool_or(repeated)
