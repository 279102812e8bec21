/*
help = "Whether the variants can be read without a scan."
*/
select count(*) = 0 as no_arms from {{ ref('_edits') }}
