/*
help = "How many cases it takes to resolve a delta of --effect, at this pair's spread, and whether more repeats would do."
guards = ["_unplannable"]

[params]
effect = { type = "float", delta = true, min = 1e-12, help = "The smallest delta worth finding." }
repeats = { type = "int", required = false, min = 1, help = "Give the cases needed at this many repeats of each. Default: as many as now." }
*/
with spreads as (
    select
        deltas.cases, mde, confidence, repeats_differ, {{ effect }} as effect, se * se * deltas.cases as variance,
        pow({{ effect }} / (normal_critical((1 - confidence) / 2) + normal_critical(1 - {{ power }})), 2) as allowed,
    {% if resolved.averages_repeats and not cluster %}
        within, luck
    from {{ ref('delta') }} as deltas
    join {{ ref('_comparisons') }} using (dataset, metric)
    left join {{ ref('_repeat_moments') }} using (comparison)
    {% else %}
        null::double as within, null::double as luck
    from {{ ref('delta') }} as deltas
    {% endif %}
),

-- At n cases and r repeats, the squared error is (between + within / r) / n (Miller 2024). It has to come down to `allowed`.
parts as (
    select *, case when variance >= luck then variance - luck when variance < luck then 0 end as between_cases from spreads
),

needs as (
    select
        *,
        {% if repeats %}
        nullif(between_cases + within / {{ repeats }}, 0) / allowed as cases_needed,
        {% else %}
        -- The detectable difference shrinks with the root of the number of cases.
        cases * pow(mde / effect, 2) as cases_needed,
        {% endif %}
        case when cases * allowed > between_cases and between_cases + within > 0
            then greatest(1, ceil(within / (cases * allowed - between_cases) - 1e-9)) end as repeats_needed
    from parts
)

select
    try_cast(ceil(cases_needed - 1e-9) as bigint) as cases_needed,
    effect, cases, mde, confidence, {{ power }} as power,
    case
        when mde is null and cases_needed is null
            then 'The differences do not vary, so they say nothing about how many cases are needed.'
        when cases_needed is null
            then 'Planning repeats takes some in both arms, reduced and aggregated by the mean, with no cluster. Leave out --repeats.'
        when repeats_differ
            then 'Whole repeats differ by more than their cases explain. These figures leave that out, and more cases do not reduce it.'
    end as reason,
    {{ repeats }}::bigint as repeats, try_cast(repeats_needed as bigint) as repeats_needed,
    case
        when mde is null or between_cases is null or repeats_differ then null
        when mde <= effect then 'These cases and repeats are enough.'
        when repeats_needed is null then 'Add cases: no number of repeats of these would do.'
        else format('Add cases, or run each of these {:,.0f} times.', repeats_needed)
    end as advice,
    between_cases as between_variance, within as within_variance, luck
from needs
