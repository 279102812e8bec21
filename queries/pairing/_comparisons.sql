/*
help = "One numbered row per requested comparison. `gain_sign` times a delta is positive where the candidate is better."
materialize = true
*/
select
    (row_number() over (order by dataset, metric, baseline, candidate))::integer as comparison,
    requested.*,
    before.measure_key as baseline_key,
    after.measure_key as candidate_key,
    coalesce(before.direction, after.direction, if(before.is_expense, 'lower', 'higher')) as better,
    if(better = 'lower', -1, 1) as gain_sign,
    coalesce(before.unit, after.unit) as unit,
    before.is_expense,
    before.unit is not null and after.unit is not null as has_units,
    before.has_contract and after.has_contract as has_contracts,
    before.has_inputs and after.has_inputs as has_inputs,
    before.has_outputs and after.has_outputs as has_outputs,
    before.repeated or after.repeated as repeated,
    coalesce(before.fingerprint = after.fingerprint, false) as aligned,
    greatest(before.largest, after.largest) as largest
from {{ ref('_requested') }} as requested
left join (select * rename (arm as baseline) from {{ ref('_measures') }}) as before using (baseline, dataset, metric)
left join (select * rename (arm as candidate) from {{ ref('_measures') }}) as after using (candidate, dataset, metric)
