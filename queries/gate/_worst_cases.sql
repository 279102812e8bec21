/*
help = "The ten cases that lost most in each comparison, those of the hardest-hit slice first. With no baseline, the lowest scores."
materialize = true
split = { order = "dataset, metric, place" }

[params]
texts = { type = "bool", help = "Show the worst cases' inputs and outputs. They are left out by default, since a comment may be public." }
*/
with losses as materialized (
    select comparison, case_key, case_id, slice, if(is_new, null, baseline_score) as baseline_score, candidate_score,
        row_number() over (partition by comparison order by gain, slice_gain, case_id) as place
    from (
        select *, avg(gain) over (partition by comparison, slice) as slice_gain
        from (
            select pairs.*, is_new, gain_sign * {{ 'if(is_new, candidate_score, delta)' if definitions.policy.has_baseline else 'candidate_score' }} as gain
            from {{ ref('_case_pairs', by=none, cluster=none) }} as pairs
            join {{ ref('_comparisons') if resolved.directs_cases else ref('_case_directions') }} as comparisons using (comparison)
            join (select comparison, baseline <> {{ baseline }} as is_new from {{ ref('_comparisons') }}) as novelty using (comparison)
        ) as signed
    ) as weighed
    where gain is not null{{ ' and (gain < 0 or is_new)' if definitions.policy.has_baseline else '' }}
    qualify place <= 10
)
{% if texts %}

, stored as materialized (
    select series_key, case_key, input, output, score from {{ ref('_repeats') }} as repeats semi join losses using (case_key)
)
{% endif %}

select
    dataset, metric, place, case_id, losses.slice, baseline_score, candidate_score
    {% if texts %}
    , shortened(min(input)) as input,
    shortened(min(output) filter (where series_key = baseline_key and baseline = {{ baseline }})) as baseline_output,
    shortened(coalesce(min_by(output, gain_sign * score) filter (where series_key = candidate_key),
        min(output) filter (where series_key = candidate_key))) as candidate_output
    {% endif %}
from losses join {{ ref('_comparisons') }} as comparisons using (comparison)
{% if texts %}
left join stored on stored.case_key = losses.case_key and series_key in (baseline_key, candidate_key)
group by all
{% endif %}
order by dataset, metric, place
