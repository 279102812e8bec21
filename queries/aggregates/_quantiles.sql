/*
help = "The change in a quantile. Each arm's limits are order statistics, joined as in Zou and Donner (2008)."
materialize = true

[params]
percents = { type = "list", help = "The quantiles, from 1 to 99." }
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
{% set sides = ['baseline', 'candidate'] if resolved.is_paired else ['candidate'] %}
{% macro same(one, other) %}{{ one }}.comparison = {{ other }}.comparison and {{ one }}.label is not distinct from {{ other }}.label{% endmacro %}
{% set pools = resolved.pools_runs or (resolved.has_tries and reduce == 'mean') %}
{% set scores = ref('_tries') if pools else ref('_aggregated_cases', cluster=none) %}
with sizes as materialized (
    select comparison, label, count(*) as cases from {{ ref('_aggregated_cases', cluster=none) }} group by comparison, label
),

-- With no p-value to adjust, slices get a second, wider interval that holds for all of them at once (Bonferroni).
ranks as materialized (
    select *,
        ceil(middle - reach)::bigint as low_rank, ceil(middle - 1e-9)::bigint as middle_rank, ceil(middle + reach)::bigint as high_rank
    from (
        select
            row_number() over (order by comparison, label, percentile, is_joint) as wanted, *, cases * percentile / 100 as middle,
            normal_critical((1 - {{ confidence }}) / 2 / if(is_joint, slices, 1)) * sqrt(middle * (1 - percentile / 100)) as reach
        from (select *, count(*) over (partition by comparison) as slices from sizes)
        cross join (select unnest({{ percents }}::double[]) as percentile)
        cross join (select unnest([false{{ ', true' if by else '' }}]) as is_joint)
    )
),

marks as materialized (
    select wanted, comparison, label, unnest({{ '[middle - reach, middle, middle + reach]' if pools else '[low_rank, middle_rank, high_rank]' }}) as place,
        unnest([-1, 0, 1]) as mark
    from ranks
),

{% for side in sides %}
{{ side }}_limits as materialized (
    select wanted,
        min(if(mark = -1, score, null)) as {{ side }}_low, min(if(mark = 0, score, null)) as {{ side }}_middle,
        min(if(mark = 1, score, null)) as {{ side }}_high
    from (
        select comparison, label, {{ side }}_score as score,
            {% if pools %}
            sum({{ side }}_weight) over (partition by comparison, label order by {{ side }}_score rows unbounded preceding) + 1e-7 as place
            {% else %}
            row_number() over (partition by comparison, label order by {{ side }}_score) as place
            {% endif %}
        from {{ scores }}
        where {{ side }}_score is not null
    ) as ordered
    join marks on {{ same('marks', 'ordered') }} and ordered.place {{ 'between marks.place and marks.place + 1.001' if pools else '= marks.place' }}
    group by wanted
),

{% endfor %}
limits as materialized (
    select * from ranks{% for side in sides %} join {{ side }}_limits using (wanted){% endfor %}
),

around as materialized (
    select
        wanted,
        {% for side in sides %}
        max(if({{ side }}_score < {{ side }}_middle, {{ side }}_score, null)) as {{ side }}_below,
        min(if({{ side }}_score > {{ side }}_middle, {{ side }}_score, null)) as {{ side }}_above,
        count(distinct if({{ side }}_score between {{ side }}_low and {{ side }}_high, {{ side }}_score, null)) as {{ side }}_between,
        count(if({{ side }}_score <= {{ side }}_middle, 1, null)) as {{ side }}_under,
        {% endfor %}
        count(if({% for side in sides %}{{ side }}_score <= {{ side }}_middle and {% endfor %}true, 1, null)) as both_under,
        count(*) as tries
    from {{ scores }} as pairs
    join limits on {{ same('limits', 'pairs') }}
    group by wanted
),

-- A limit that ties with the quantile moves out to the next value.
margins as (
    select
        *,
        {% for side in sides %}
        {{ side }}_middle - least({{ side }}_low, {{ side }}_below) as {{ side }}_down,
        greatest({{ side }}_high, {{ side }}_above) - {{ side }}_middle as {{ side }}_up,
        {{ side }}_between + ({{ side }}_low = {{ side }}_middle and {{ side }}_below is not null)::int
            + ({{ side }}_high = {{ side }}_middle and {{ side }}_above is not null)::int as {{ side }}_values,
        {% endfor %}
        {% if resolved.is_paired %}
        -- With repeats, the limits take each case as one draw and leave the pairing out, which errs on the wide side.
        if(least(baseline_values, candidate_values) < 5 or tries > cases, 0, _phi(cases, baseline_under::double, candidate_under, both_under)) as phi
        {% else %}
        0e0 as baseline_middle, 0e0 as baseline_down, 0e0 as baseline_up, 0e0 as phi
        {% endif %}
    from limits
    join around using (wanted)
),

intervals as (
    select
        *, candidate_middle - baseline_middle as delta,
        if(low_rank >= 1 and high_rank <= cases, {
            low: delta - _joint_margin(candidate_down, baseline_up, phi), high: delta + _joint_margin(candidate_up, baseline_down, phi)
        }, null) as ci
    from margins
)

select
    comparison, label as slice, percentile, cases, baseline_middle as baseline_score, candidate_middle as candidate_score, phi, ci,
    coalesce(is_joint_finding, false) as holds_for_all_slices
from (
    select *, bool_or(is_joint and (ci.low > 0 or ci.high < 0)) over (partition by comparison, label, percentile) as is_joint_finding
    from intervals
)
where not is_joint
