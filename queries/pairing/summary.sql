/*
help = "Each arm's score on each dataset and metric, with its interval: Wilson's for binary scores, else t."
guards = ["_summary_guard"]
*/
{% from 'distributions.jinja' import t_critical %}
{% from 'magnitudes.jinja' import cannot_square, rescale %}
{% from 'statistics.jinja' import standard_error, tolerance, wilson %}
with means as (
    select
        *,
        score_sum / cases as score,
        highest - lowest <= {{ tolerance('greatest(abs(lowest), abs(highest))') }} as all_equal,
        case
            when all_equal then if(cases > 1, 0, null)
            when {{ cannot_square('highest - lowest') }} then null
            -- The sums are the same in any order of rows, but cancel when the scores share a large offset.
            when running_variance < 1e-7 * score * score then sqrt(running_variance / cases)
            else {{ standard_error('cases', 'score_sum', 'score_squares', 'highest - lowest') }}
        end as se
    from {{ ref('_score_tallies') }}
    cross join {{ ref('_levels', power=0.8) }}
),

margins as (
    select *, case when not (is_binary or all_equal) then se * {{ t_critical('alpha', 'cases - 1', 'z') }} end as margin
    from means
)

select
    arm, dataset, metric, cases, unscored, score, se,
    if(is_binary, greatest(0, {{ wilson('score', 'cases', 'z', -1) }}), score - margin) as ci_low,
    if(is_binary, least(1, {{ wilson('score', 'cases', 'z', 1) }}), score + margin) as ci_high,
    case when is_binary then 'wilson' when margin is not null then 't' end as method,
    unscored_repeats::bigint as unscored_repeats,
    case
        when cases = 0 then 'No case has a score.'
        when method is null and not all_equal then {{ rescale }}
        when method is null then 'The scores do not vary, so there is no spread to make an interval from.'
    end as reason
from margins
join {{ ref('_arm_measures') }} using (measure_key)
order by arm, dataset, metric
