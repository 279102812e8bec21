/*
help = "Every pair's difference in a formula, in AUROC or over whole repeats, by the method that `delta` uses."
*/
select
    dataset, candidate as arm, baseline as rival, candidate_score as score, baseline_score as rival_score, delta,
    if(delta = 0 and differing = 0, 0, se ^ 2) as variance, df, false as all_equal, null::double as differing, null::double as net,
    cases, 0::bigint as dropped, 0::bigint as zeroed
from {{ ref('_estimates', using={'_requested': '_board_matches'}, by=none, confidence=0.95) }}
join {{ ref('_comparisons', using={'_requested': '_board_matches'}) }} using (comparison)
join (select dataset, max(cases) as cases from pooled({{ ref('tallies', by=none) }}) group by dataset) using (dataset)
