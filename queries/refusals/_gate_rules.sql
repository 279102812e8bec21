/*
help = "Refuses a gate with no rule, which would pass anything, and a minimum score where lower is better."

[params]
min_cases = { type = "int", required = false, min = 0, help = "At least this many paired cases; else unknown." }
max_width = { type = "float", delta = true, required = false, min = 0, help = "An interval no wider than this; else unknown." }
min_lower = { type = "float", delta = true, required = false, help = "The interval's unfavourable end, as a gain, is at least this, such as -2pt or -10%. Fails if the whole interval is below; else unknown." }
min_score = { type = "float", required = false, help = "Both arms score at least this; else fail." }
max_regressions = { type = "int", required = false, min = 0, help = "At most this many cases worsened; else fail." }
no_slice_regression = { type = "bool", help = "No slice is significantly worse; else fail." }
max_unscored = { type = "float", default = 0.05, min = 0, max = 1, help = "At most this share of the cases is left out; else unknown. Always applies." }
*/
{% if not (min_cases or max_width or min_lower or min_score or max_regressions or no_slice_regression) %}
select 'A gate needs at least one rule: --min-cases, --max-width, --min-lower, --min-score, --max-regressions or '
    || '--no-slice-regression, as flags or in a --params file.' as refusal
{% elif min_score %}
select 'Lower is better for ' || metric || ', so --min-score would fail the better arms. Use --min-lower.' as refusal
from {{ ref('_comparisons') }}
where gain_sign < 0
{% endif %}
