/*
help = """
The holdout's cases among those that motivated a variant. An id that the dev set has too counts only if its input is the
same in both, since two sets often number their cases alike."""
materialize = true
*/
with motives as (
    from {{ ref('_read_cases') }}
),

stored as (
    select distinct dataset, case_id, input_digest
    from results
    where case_id in (select case_id from motives)
        and dataset in (select dev_dataset from motives union select holdout_dataset from motives)
)

select motives.campaign, motives.entry, motives.case_id, holdout_dataset
from motives
join stored as holdout on holdout.dataset = holdout_dataset and holdout.case_id = motives.case_id
left join stored as dev on dev.dataset = dev_dataset and dev.case_id = motives.case_id
group by motives.campaign, motives.entry, motives.case_id, holdout_dataset
having count(dev.case_id) = 0 or bool_or(dev.input_digest = holdout.input_digest)
