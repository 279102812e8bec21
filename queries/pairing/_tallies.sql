/*
help = "The one scan: counts and moments per comparison, slice and problem. Everything after it works on these few rows."
materialize = true
*/
select
    comparison, slice, problem,
    {{ 'part' if by else 'slice as part' }},
    {{ 'cluster' if cluster else 'cast(null as varchar) as cluster' }},
    delta is not null as paired,
    count(*) as cases,
    count(*) filter (where delta > 0) as rose,
    count(*) filter (where delta < 0) as fell,
    -- fsum gives the same total in any order of rows and on any number of threads.
    fsum(delta) as delta_sum,
    fsum(delta * delta) as delta_squares,
    min(delta) as delta_min,
    max(delta) as delta_max,
    {% for side in ['baseline', 'candidate'] %}
    count({{ side }}_score) as {{ side }}_cases,
    fsum({{ side }}_score) as {{ side }}_sum,
    min({{ side }}_score) as {{ side }}_min,
    max({{ side }}_score) as {{ side }}_max,
    {% endfor %}
    {% if reduce in ('max', 'min') %}
    min(least(baseline_repeats, candidate_repeats)) as fewest_repeats,
    max(greatest(baseline_repeats, candidate_repeats)) as most_repeats,
    {% endif %}
    bool_and(coalesce(baseline_score, 0) in (0, 1) and coalesce(candidate_score, 0) in (0, 1)) as is_binary
from {{ ref('_case_pairs') }}
group by all
