/*
help = "A formula over sums, with the jackknife's standard error: how much the delta changes as each case is left out."
guards = ["_other_positive"]
materialize = true
*/
{% if resolved.formula %}
{% set sides = ['baseline', 'candidate'] if resolved.is_paired else ['candidate'] %}
{% macro value(side, sum) %}{{ resolved.formula.over(sum.replace('TERM', side ~ '_term_{0}')) }}{% endmacro %}
{% macro each_term(pattern) -%}
{% for side in sides %}{% for number in resolved.terms %}, {{ pattern.replace('TERM', '%s_term_%s' % (side, number)) }}{% endfor %}{% endfor %}
{%- endmacro %}
{% set differs %}({% for number in resolved.terms %}candidate_term_{{ number }} <> {{ 'baseline_term_%s' % number if resolved.is_paired else 0 }}{{ '' if loop.last else ' or ' }}{% endfor %}){% endset %}
{% set is_grouped = not cluster and resolved.formula.columns | length <= 4 %}
with draws as materialized (
    {% if cluster %}
    select comparison, label, 1 as copies, count(*) filter (where {{ differs }}) as differing{{ each_term('fsum(TERM) as TERM') }}
    from {{ ref('_aggregated_cases') }}
    group by comparison, label, cluster
    {% elif not is_grouped %}
    select comparison, label, 1 as copies, {{ differs }}::int as differing{{ each_term('TERM') }} from {{ ref('_aggregated_cases') }}
    {% else %}
    -- With few columns, many cases add the same to every sum, and each such set is computed once.
    select comparison, label, count(*) as copies, if({{ differs }}, count(*), 0) as differing{{ each_term('TERM') }}
    from {{ ref('_aggregated_cases') }}
    group by comparison, label{{ each_term('TERM') }}
    {% endif %}
),

totals as materialized (
    select comparison, label, sum(copies)::double as draws, sum(differing)::bigint as differing{{ each_term('fsum(%sTERM) as all_TERM' % ('copies * ' if is_grouped else '')) }},
        bool_and({% for side in sides %}{{ side }}_term_1 is not null and {% endfor %}true) as is_complete
    from draws
    group by comparison, label
),

left_out as materialized (
    select
        comparison, label, copies,
        ({{ value('candidate', 'TERM') }}{{ ' - ' ~ value('baseline', 'TERM') if resolved.is_paired else '' }})::double as delta
    from (
        select draws.comparison, draws.label, copies{{ each_term('all_TERM - TERM as TERM') }}
        from draws
        {% if by or resolved.comparisons != 1 %}
        join totals on totals.comparison = draws.comparison and totals.label is not distinct from draws.label
        {% else %}
        cross join totals
        {% endif %}
    )
),

centres as (
    select
        comparison, label, fsum(copies * delta) / sum(copies) as centre, max(delta) - min(delta) as spread,
        coalesce(bool_and(isfinite(delta)) and count(delta) = count(*), false) as is_finite
    from left_out
    group by comparison, label
),

-- In units of the spread, so that fourth powers neither overflow nor vanish.
moments as (
    select
        centres.*,
        fsum(copies * ((delta - centre) / spread) ^ 2) as squares, fsum(copies * ((delta - centre) / spread) ^ 4) as fourths
    from left_out
    join centres on centres.comparison = left_out.comparison and centres.label is not distinct from left_out.label
    group by all
),

scores as (
    select
        comparison, label, draws, differing, is_complete,
        {{ 'finite(%s)' % value('baseline', 'all_TERM') if resolved.is_paired else '0e0' }} as baseline_score,
        if(is_complete, finite({{ value('candidate', 'all_TERM') }}), null) as candidate_score
    from totals
)

select
    scores.comparison, scores.label as slice, differing, {{ 'draws' if cluster else 'null' }}::bigint as clusters,
    baseline_score, candidate_score,
    case
        when not is_complete then 'Some rows lack the counts of this metric. Remove the arm and ingest it again.'
        when not is_finite or candidate_score - baseline_score is null
            then 'The formula is undefined on these cases, or once one is left out, so there is no interval.'
        when spread <= 1e-13 * greatest(abs(baseline_score), abs(candidate_score))
            then 'Leaving out a case never changes the result, so there is nothing to make an interval from.'
    end as reason,
    -- As with a mean whose cases all moved alike, the sign test then decides.
    if(starts_with(reason, 'Leaving') and abs(candidate_score - baseline_score) > tolerance(abs(baseline_score)),
        sign_test(least(differing, draws::bigint), 0), null) as sign_p_value,
    if(reason is null, spread * sqrt((draws - 1) / draws * squares), null) as se,
    -- A few cases that carry most of the variance leave few degrees of freedom.
    if(fourths > squares ^ 2 / draws, least(draws - 1, 2 * squares ^ 2 / (fourths - squares ^ 2 / draws)), draws - 1) as df
from scores
join moments on moments.comparison = scores.comparison and moments.label is not distinct from scores.label
{% endif %}
