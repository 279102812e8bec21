/*
help = "What `reading` would say of every shared metric, so that a simulation can run all its trials in one pass."
*/
select verdict from {{ ref('reading', using={'_requested': '_shared'}) }}
