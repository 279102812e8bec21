/*
help = "Which slices moved, and whether by more than chance. Most movers first."
*/
select
    part as slice, cases, improved, worsened, improved - worsened as net, delta, ci_low, ci_high, p_value, p_adjusted,
    baseline_score, candidate_score, test,
    case finding when 1 then 'better' when -1 then 'worse' end as finding
from {{ ref('_deltas', _slices=true) }}
where not overall
order by improved + worsened desc, slice nulls last
