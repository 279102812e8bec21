/*
help = "How many cases it takes to resolve a delta of --effect, at this pair's spread."

[params]
effect = { type = "float", min = 1e-12, help = "The smallest delta worth finding, in the metric's unit." }
*/
select
    -- The detectable difference shrinks with the root of the number of cases.
    try_cast(ceil(cases * pow(mde / {{ effect }}, 2) - 1e-9) as bigint) as cases_needed,
    {{ effect }} as effect, cases, mde, confidence, {{ power }} as power,
    case when mde is null then 'The differences do not vary, so they say nothing about how many cases are needed.' end as reason
from {{ ref('delta') }}
