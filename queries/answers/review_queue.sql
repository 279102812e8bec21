/*
help = "The cases to read, with both outputs: regressions first, then improvements, then answers that changed but scored the same."
guards = ["_pair_options"]

[params]
kind = { type = "choice", choices = ["regression", "improvement", "both_wrong_changed", "both_right_changed"], required = false, help = "Only this kind." }
*/
with kinds as (
    select
        pairs.*,
        case
            when movement = 'worsened' then 1
            when movement = 'improved' then 2
            when not (is_binary and has_outputs and not repeated and output_changed) then null
            when (baseline_score = 1) = (pairs.gain_sign > 0) then 4
            else 3
        end as priority
    from {{ ref('_movements', by=none, cluster=none) }} as pairs
    cross join {{ ref('_comparisons') }} as comparisons
),

named as (
    select
        *,
        case priority
            when 1 then 'regression' when 2 then 'improvement' when 3 then 'both_wrong_changed' when 4 then 'both_right_changed'
        end as kind
    from kinds
    where priority is not null
)

select kind, case_id, slice, input, expected, baseline_output, candidate_output, baseline_score, candidate_score
from named
{% if kind %}
where kind = {{ kind }}
{% endif %}
order by priority, abs(delta) desc, case_id
