/*
help = "What moves when nothing changed: the baseline against --null-arm, a rerun of it, or else between its own repeats."
materialize = true
guards = ["_own_rerun"]
accepts = "delta"

[params]
candidate = { required = false, default_to = "null_arm", help = "Used only to infer the dataset and metric." }
null_arm = { required = false, help = "A rerun of the baseline. Without one, the floor comes from its repeats." }
threshold = { type = "float", delta = true, required = false, min = 0, help = "A graded case has moved when its delta reaches this. Changes counts only." }
step = { type = "float", delta = true, required = false, min = 1e-9, help = "The scale's step, for deriving the threshold. Default: the smallest gap between scores." }
*/
{% if not null_arm and definitions.runs.pool %}
select cases, floor as discordant, null::double as spread, {{ threshold }}::double as threshold, null::double as step,
    baseline, null::varchar as null_arm, dataset, metric
from {{ ref('_repeat_floor', cluster=none) }}
join (select comparison, sum(cases)::bigint as cases from {{ ref('tallies', by=none, cluster=none) }} where paired group by comparison) using (comparison)
join {{ ref('_comparisons') }} using (comparison, dataset, metric)
order by comparison
{% elif not null_arm %}
with floors as materialized (
    select series_key, count(distinct case_key) as cases,
        fsum(if(movement(gap, 1, if(rows_are_binary, null, {{ threshold }}), tie) = 'tied', 0e0, chance)) as discordant
    from {{ ref('_repeat_gaps', using={'_requested': '_repeated_baseline'}, by=none, cluster=none) }} as gaps
    join {{ ref('_comparisons', using={'_requested': '_repeated_baseline'}) }} as comparisons on candidate_key = series_key
    group by series_key
)

select cases, discordant, null::double as spread, {{ threshold }}::double as threshold, null::double as step,
    candidate as baseline, null::varchar as null_arm, dataset, metric
from floors
join {{ ref('_comparisons', using={'_requested': '_repeated_baseline'}) }} on candidate_key = series_key
order by comparison
{% else %}
with reruns as materialized (
    select comparison, cases, rose + fell as differing, is_binary
    from pooled({{ ref('tallies', using={'_requested': '_reruns'}, by=none, cluster=none) }})
    anti join (from {{ ref('_problems', using={'_requested': '_reruns'}, by=none, cluster=none) }} where not waived) using (comparison)
),

-- Any flip of a binary score is a move. A graded score needs a threshold, which takes its cases.
pairs as (
    select comparison, baseline_score, candidate_score, delta, tie
    from {{ ref('_case_pairs', using={'_requested': '_reruns'}, by=none, cluster=none) }} as pairs
    join (select comparison from reruns where not is_binary) as graded using (comparison)
    where delta is not null
),

spreads as materialized (
    select comparison, percentile_disc(0.9) within group (order by abs(delta)) as spread, max(tie) as widest_tie
    from pairs
    group by comparison
),

steps as materialized (
    {% if step or threshold %}
    select comparison, {{ step }} as step from spreads
    {% else %}
    select comparison, min(gap) as step
    from (
        select comparison, score - lag(score) over (partition by comparison order by score) as gap
        from (select distinct comparison, unnest([baseline_score, candidate_score]) as score from pairs) as scores
    ) as gaps
    join spreads using (comparison)
    where gap > widest_tie
    group by comparison
    {% endif %}
),

-- The first multiple of the step that does not tie with the spread.
thresholds as materialized (
    select comparison, spread, step, coalesce({{ threshold }}, (floor((spread + 2 * widest_tie) / step) + 1) * step) as threshold
    from spreads
    left join steps using (comparison)
),

movers as materialized (
    select comparison, count(*) filter (where movement(delta, 1, threshold, tie) <> 'tied') as movers
    from pairs
    join thresholds using (comparison)
    group by comparison
)

select cases, coalesce(movers, differing) as discordant, spread, threshold, step, baseline, candidate as null_arm, dataset, metric
from reruns
join {{ ref('_comparisons', using={'_requested': '_reruns'}) }} using (comparison)
left join thresholds using (comparison)
left join movers using (comparison)
order by comparison
{% endif %}
