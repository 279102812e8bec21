/*
help = "The one scan: counts and sums for each slice, with a row of its own for the cases of each problem."
materialize = true
refusals = ["_problems"]

[params]
same_unit = { type = "bool", help = "The scores share a unit, even if some look like fractions and others like percentages." }
ignore_contract = { type = "list", required = false, help = "Contract fields that may differ, such as grader for two graders. The output gives both values." }
*/
{% set case_sign = 'gain_sign' if resolved.directs_cases else '(select gain_sign from %s as own where own.comparison = sums.comparison)' % ref('_case_directions') %}
select sums.*, case {{ case_sign }} when 1 then rose when -1 then fell end as improved,
    case {{ case_sign }} when 1 then fell when -1 then rose end as worsened, dataset, metric, gain_sign, unit
from (
    select slice, {{ 'label' if by else 'slice as label' }}, {{ 'cluster, ' if cluster else '' }}problem, delta is not null as paired,{{ ' is_first,' if by.regroups else '' }}
        count(*) as cases, count(if(delta > 0, 1, null)) as rose, count(if(delta < 0, 1, null)) as fell,
        -- fsum gives the same total in any order of rows.
        fsum(delta) as delta_sum, fsum(delta * delta) as delta_squares, min(delta) as delta_min, max(delta) as delta_max,
        {% for side in ['baseline', 'candidate'] %}
        count({{ side }}_score) as {{ side }}_cases, fsum({{ side }}_score) as {{ side }}_sum, min({{ side }}_score) as {{ side }}_min, max({{ side }}_score) as {{ side }}_max,
        {% endfor %}
        {% if reduce in ('max', 'min', 'at_least_{K}') %}
        min(least(baseline_repeats, candidate_repeats)) as fewest_repeats,
        max(greatest(baseline_repeats, candidate_repeats)) as most_repeats,
        {% endif %}
        {% if resolved.may_hold_placeholders %}
        max(if(least(baseline_score, candidate_score) < 0, least(baseline_score, candidate_score), null)) as highest_negative,
        {% endif %}
        {% if resolved.is_binary %}
        true as is_binary, comparison
        {% else %}
        bool_and(coalesce(baseline_score, 0) in (0, 1) and coalesce(candidate_score, 0) in (0, 1)) as is_binary, comparison
        {% endif %}
    from {{ ref('_case_pairs') }} group by all
) as sums join {{ ref('_comparisons') }} as comparisons using (comparison)
order by comparison, slice, label, {{ 'cluster, ' if cluster else '' }}problem nulls first, paired{{ ', is_first' if by.regroups else '' }}
