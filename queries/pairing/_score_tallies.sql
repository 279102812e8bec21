/*
help = "Counts and moments of each arm's per-case scores."
materialize = true

[params]
slice = { required = false, help = "Only the cases of this slice." }
*/
select
    measure_key,
    count(score) as cases,
    count(*) - count(score) as unscored,
    sum(unscored) as unscored_repeats,
    fsum(score) as score_sum,
    fsum(score * score) as score_squares,
    var_samp(score) as running_variance,
    min(score) as lowest,
    max(score) as highest,
    bool_and(score in (0, 1)) as is_binary,
    min(nullif(repeats, 0)) as fewest_repeats,
    max(repeats) as most_repeats
from {{ ref('_case_scores', using={'_wanted': '_arm_measures'}, missing='drop', by=none, cluster=none) }}
{% if slice %}
where slice = {{ slice }}
{% endif %}
group by measure_key
