/*
help = "One row per case: both scores, the delta, whether it improved, worsened or tied, its metadata and its note."
hide_empty = ["meta", "note_status", "note"]
*/
select
    case_id, slice, baseline_score, candidate_score, delta, movement(delta, gain_sign, threshold, tie) as movement, problem,
    cast(meta as json) as meta, note_status, note
from {{ ref('_case_pairs', by=none, cluster=none) }} as pairs
join {{ ref('_thresholds', by=none, cluster=none) }} as thresholds using (comparison)
left join {{ ref('_notes') }} as notes using (dataset, metric, case_id)
where delta is not null
{% if where %}
    and case_key in (select case_key from {{ ref('_matching_cases') }})
{% endif %}
order by case_id
