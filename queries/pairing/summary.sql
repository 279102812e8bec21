/*
help = "Each arm's score on each dataset and metric, with its interval: Wilson's for binary scores, t for other means, else the aggregate's own."
materialize = true
guards = ["_unknown_label_of_arms", "_unfit_arms"]
refusals = ["_unequal_repeats"]
split = { list = "_each_arm", order = "arm, dataset, metric, slice" }

[params]
slice = { required = false, help = "Only the cases of this slice." }
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
with sums as materialized (
    select
        series_key, {{ 'label' if by else 'null::varchar' }} as label,
        count(case_score) as cases,
        count(*) - count(case_score) as unscored,
        sum(unscored) as unscored_repeats,
        fsum(case_score) as score_sum,
        fsum(case_score * case_score) as score_squares,
        var_samp(case_score) as running_variance,
        min(case_score) as lowest,
        max(case_score) as highest,
        bool_and(case_score in (0, 1)) as is_binary,
        min(nullif(repeats, 0)) as fewest_repeats,
        max(repeats) as most_repeats
    from {{ ref('_grouped_scores', using={'_requested': '_each_arm'}, missing='drop', cluster=none) }}
    {% if slice %}
    where slice = {{ slice }}
    {% endif %}
    group by all
),

means as (
    select
        *,
        score_sum / cases as score,
        highest - lowest <= tolerance(greatest(abs(lowest), abs(highest))) as all_equal,
        standard_error(cases, score_sum, score_squares, highest - lowest) as summed_se,
        normal_critical((1 - {{ confidence }}) / 2) as z
    from sums
),

errors as (
    select
        *,
        case
            when all_equal then if(cases > 1, 0, null)
            -- The sums are the same in any order of rows, but cancel when the scores share a large offset.
            when summed_se is not null and running_variance < 1e-7 * score * score then sqrt(running_variance / cases)
            else summed_se
        end as se
    from means
),

intervals as (
    select *, if(
        is_binary,
        {low: greatest(0, wilson(score, cases, z, -1)), high: least(1, wilson(score, cases, z, 1))},
        t_interval(score, se, (select t_critical(1 - {{ confidence }}, cases - 1)))
    ) as ci,
    case when is_binary then 'wilson' when se > 0 then 't' end as method,
    case
        when cases = 0 then 'No case has a score.'
        when method is null and not all_equal
            then 'The scores are too large or too small to make an interval from. Rescale them, or take logarithms.'
        when method is null then 'The scores do not vary, so there is no spread to make an interval from.'
    end as reason
    from errors
),

{% set own_scale = resolved.formula or resolved.aggregate == 'auroc' %}
scored as (
    select
        {% if resolved.aggregate == 'mean' %}
        *
        {% else %}
        -- Each of these aggregates has its method in a file of its own, in aggregates/.
        intervals.* replace (
            estimates.candidate_score as score, estimates.se as se, estimates.ci as ci,
            if(estimates.ci.low is null, null, estimates.method) as method, if(intervals.cases = 0, intervals.reason, estimates.reason) as reason
            {% if own_scale %}
            , estimates.candidate_score as lowest, estimates.candidate_score as highest
            {% endif %}
        ),
        comparisons.*
        {% endif %}
    from intervals
    join {{ ref('_comparisons', using={'_requested': '_each_arm'}) }} as comparisons on candidate_key = series_key
    {% if resolved.aggregate != 'mean' %}
    left join {{ ref('_estimates', using={'_requested': '_each_arm'}, missing='drop', cluster=none, match='id', same_unit=false, ignore_contract=none) }} as estimates
        on estimates.comparison = comparisons.comparison and estimates.slice is not distinct from label
    {% endif %}
),

scaled as (
    select *,
        {% if resolved.aggregate == 'auroc' %}
        'fraction' as scale, 1e0 as span, clipped(ci, 0, 1) as bounded
        {% elif resolved.range %}
        {{ resolved.scale }} as scale, {{ resolved.span }} as span, clipped(ci, {{ resolved.range | join(', ') }}) as bounded
        {% else %}
        {{ resolved.scale }} as scale, {{ 'null::double' if own_scale else resolved.span }} as span, clipped(ci, 0 * span, span) as bounded
        {% endif %}
    from scored
)

select
    candidate as arm, dataset, metric, cases, unscored, score, se, bounded.low as ci_low, bounded.high as ci_high, method,
    unscored_repeats::bigint as unscored_repeats, reason, fewest_repeats::bigint as fewest_repeats, most_repeats::bigint as most_repeats,
    direction, direction_from, '{{ resolved.aggregate_name }}' as aggregate, {{ reduce }} as reduce, scale, span,
    {{ 'label' if by else slice }} as slice
from scaled
order by arm, dataset, metric, slice
