/*
help = "Each knob of each of the sweep's arms. `value` is its text, `typed` its JSON, and `number` is set if it is one."
*/
select
    arm, score, rank, gain_sign, knobs.key as knob, knobs.value as typed,
    if(knobs.type = 'VARCHAR', knobs.value ->> '$', knobs.value::varchar) as value,
    try_cast(knobs.value ->> '$' as double) as number
from {{ ref('_ranking') }}, json_each(config) as knobs
where is_member and knobs.type <> 'NULL'
