/*
help = "Refuses a gate with no rule, which would pass anything, and a minimum score where lower is better."

[params]
min_cases = { type = "int", required = false, min = 0, help = "At least this many paired cases; else unknown." }
max_width = { type = "float", delta = true, required = false, min = 0, help = "An interval no wider than this; else unknown." }
min_lower = { type = "float", delta = true, required = false, help = "The interval's unfavourable end, as a gain, is at least this, such as -2pt or -10%. Fails if the whole interval is below; else unknown." }
min_score = { type = "float", required = false, help = "Both arms score at least this; else fail." }
max_score = { type = "float", required = false, help = "Where lower is better, the candidate scores at most this; else fail." }
min_case_score = { type = "float", required = false, help = "Each case of the candidate scores at least this, as the mean of its repeats; else fail." }
no_regression = { type = "bool", help = "The candidate is not significantly worse; else fail." }
max_regressions = { type = "int", required = false, min = 0, help = "At most this many cases worsened; else fail." }
no_slice_regression = { type = "bool", help = "No slice is significantly worse; else fail." }
max_unscored = { type = "float", default = 0.05, min = 0, max = 1, help = "At most this share of the cases is left out; else unknown. Always applies." }
*/
{% if not (min_cases or max_width or min_lower or min_score or max_score or min_case_score or no_regression or max_regressions or no_slice_regression) %}
select 'A gate needs at least one rule, such as --no-regression or --min-lower: as a flag, in a --params file, or under '
    || '[gate] in evalsql.toml. --help lists the rules.' as refusal
{% elif min_score or min_case_score or max_score %}
select case
    when gain_sign < 0 and coalesce({{ min_score }}, {{ min_case_score }}) is not null then 'Lower is better for ' || metric
        || ', so {{ '--min-score' if min_score else '--min-case-score' }} would fail the better arms. Use --min-lower or --max-score.'
    when gain_sign > 0 and {{ max_score }} is not null
        then 'Higher is better for ' || metric || ', so --max-score would fail the better arms. Use --min-lower or --min-score.'
end as refusal
from {{ ref('_comparisons') }}
{% endif %}
