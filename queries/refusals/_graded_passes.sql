/*
help = "Refuses to count passes among graded scores. A harness that declares such a reducer says itself that 1 is a pass."

[params]
reduce = { type = "choice", choices = ["mean", "median", "mode", "max", "min", "pass@{K}", "pass^{K}", "at_least_{K}"], required = false, of_metric = true, help = "How repeats become one score per case. Default: the metric's own, else mean." }
*/
{% if reduce in ('pass@{K}', 'pass^{K}', 'at_least_{K}') and resolved.origin('reduce') != 'stored' %}
select '--reduce ' || {{ reduce }} || ' needs that many repeats, and no case has more than ' || max(repeats) || '.' as refusal
from (select count(*) as repeats from {{ ref('_scored_repeats') }} group by series_key, case_key) as cases
having max(repeats) < cast(regexp_extract({{ reduce }}, '[0-9]+', 0) as integer)

union all

select '--reduce ' || {{ reduce }} || ' counts passes, so every score must be 0 or 1, and the case '
    || quoted(min(case_id)) || ' has another. Use --reduce mean, max or min.' as refusal
from {{ ref('_scored_repeats') }}
where score not in (0, 1)
having count(*) > 0
{% endif %}
