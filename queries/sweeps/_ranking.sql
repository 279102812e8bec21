/*
help = """
The entrants, best first. They are ordered by paired delta: that is the order of their scores, except that with
--missing drop an arm cannot climb by failing on the hard cases. The baseline wins a tie."""
materialize = true
*/
{% from 'statistics.jinja' import tolerance %}
with compared as (
    select candidate as arm, comparison, cases, baseline_score, candidate_score as score, delta, gain_sign
    from {{ ref('_moments', using={'_requested': '_sweep_requested'}, by=none) }}
    join {{ ref('_comparisons', using={'_requested': '_sweep_requested'}) }} using (comparison)
),

scored as (
    select * from compared
    union all
    (
        select
            (select arm from {{ ref('_entrants') }} where is_reference),
            null, cases, baseline_score, baseline_score, 0, gain_sign
        from compared
        order by cases desc, arm
        limit 1
    )
),

gains as (
    select *, coalesce(round(gain_sign * delta / nullif({{ tolerance('max(abs(score)) over ()') }}, 0)), 0) as gain
    from scored
)

select
    row_number() over (order by gain desc, is_baseline desc, cost_per_1k, arm) as rank,
    gains.* exclude (gain),
    entrants.* exclude (arm)
from gains
join {{ ref('_entrants') }} as entrants using (arm)
