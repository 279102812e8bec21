/*
help = "Each scored repeat of each paired case, as its `deviation` from that case's score in its own arm."
*/
select
    pairs.comparison, pairs.case_key, {{ 'pairs.label' if by else 'null::varchar as label' }}, is_candidate, repeat,
    delta, baseline_score, candidate_score,
    cast(coalesce(baseline_repeats, 0) as double) as baseline_repeats,
    cast(coalesce(candidate_repeats, 0) as double) as candidate_repeats,
    coalesce(score, 0e0) - if(is_candidate, candidate_score, baseline_score) as deviation
from {{ ref('_case_pairs', cluster=none) }} as pairs
join (
    select comparison, baseline_key as series_key, false as is_candidate from {{ ref('_comparisons') }}
    union all
    select comparison, candidate_key, true from {{ ref('_comparisons') }}
) as arms on arms.comparison = pairs.comparison
join {{ ref('_scored_repeats') }} as stored on stored.series_key = arms.series_key and stored.case_key = pairs.case_key
where delta is not null{{ '' if missing == 'zero' else ' and score is not null' }}
