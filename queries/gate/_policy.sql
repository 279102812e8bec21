/*
help = "The rules as they were typed: those for every metric, then each metric's own."

[params]
min_cases = { type = "int", required = false, min = 0, help = "At least this many paired cases; else unknown." }
max_width = { type = "float", delta = true, required = false, min = 0, help = "An interval no wider than this; else unknown." }
min_lower = { type = "float", delta = true, required = false, help = "The interval's unfavourable end, as a gain, is at least this, such as -2pt or -10%. Fails if the whole interval is below; else unknown." }
min_score = { type = "float", required = false, help = "Both arms score at least this; else fail." }
max_score = { type = "float", required = false, help = "Where lower is better, the candidate scores at most this; else fail." }
min_case_score = { type = "float", required = false, help = "Each case of the candidate scores at least this, as the mean of its repeats; else fail." }
max_regressions = { type = "int", required = false, min = 0, help = "At most this many cases worsened; else fail." }
no_regression = { type = "bool", help = "The candidate is not significantly worse; else fail." }
no_slice_regression = { type = "bool", help = "No slice is significantly worse; else fail." }
*/
with known (position, rule, needs_baseline, general) as (
    values
        (1, 'min_cases', false, {{ min_cases }}::varchar),
        (2, 'max_width', true, {{ max_width.as_typed }}::varchar),
        (3, 'min_lower', true, {{ min_lower.as_typed }}::varchar),
        (4, 'min_score', false, {{ min_score }}::varchar),
        (5, 'max_score', false, {{ max_score }}::varchar),
        (6, 'min_case_score', false, {{ min_case_score }}::varchar),
        (7, 'max_regressions', true, {{ max_regressions }}::varchar),
        (8, 'no_regression', true, nullif({{ no_regression }}, false)::varchar),
        (9, 'no_slice_regression', true, nullif({{ no_slice_regression }}, false)::varchar)
)

select null::varchar as own_metric, position, rule, needs_baseline, general as typed from known where general is not null
{% for metric, rule, typed in definitions.rules %}
union all select {{ metric }}, position, rule, needs_baseline, {{ typed }}::varchar from known where rule = {{ rule }}
{% endfor %}
