/*
help = "The texts of the sampled cases. Fetching them apart keeps long outputs out of the sample's sorts."
materialize = true
*/
select case_id, input, expected, baseline_output, candidate_output
from {{ ref('_sound_pairs', by=none, cluster=none) }}
where case_id in (select case_id from {{ ref('_review_sample') }})
