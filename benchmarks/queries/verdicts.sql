/*
help = "What `reading` would say of every shared metric, so that a simulation can run all its trials in one pass."
*/
select verdict from {{ ref('_verdicts', using={'_requested': '_all_shared'}) }}
