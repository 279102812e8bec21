/*
help = "What happened over the runs, worst first: each shift, each run at which many cases broke, and what the cases have in common."
*/
with common as (
    {% if has_rows(ref('_searched_events')) %}
    select comparison as event, list({
        condition: condition, cases: cases, changed_cases: if(is_by_case, round(cases * delta)::bigint, null),
        delta: if(is_by_case, null, delta), rest_delta: if(is_by_case, null, rest_delta), p_adjusted: p_adjusted
    } order by position) as common
    from {{ ref('_finds', using={'_differences': '_event_differences'}) }}
    join {{ ref('_searched_events') }} on event = comparison
    where is_found and (delta - rest_delta) * if(is_by_case, 1, way) > 0
    group by comparison
    {% else %}
    select 0 as event, [{condition: '', cases: 0::bigint, changed_cases: 0::bigint, delta: 0e0, rest_delta: 0e0, p_adjusted: 0e0}] as common where false
    {% endif %}
)

select
    dataset, metric, arm, "commit", finding, delta, p_adjusted, cases_since, common, changed, changed_at, is_rescored,
    better_or_worse(way, gain_sign) as leaning, better_or_worse(way, null) as movement, started_at, time_from, scale
from {{ ref('_findings') }}
left join common using (event)
order by is_rescored, leaning <> 'worse', delta is null, started_at desc, run desc, p_adjusted, dataset, metric
