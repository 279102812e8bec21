/*
help = "Whether the checkpoints can be read without a scan."
*/
select count(*) = 0 as no_arms from {{ ref('_stretch_requests') }}
