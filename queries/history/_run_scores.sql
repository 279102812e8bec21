/*
help = """
Each case's score in each run. Under a formula, that is its value at the history's mean sums, plus the change that this
case makes to it, scaled so that a mean of such scores moves as the formula does."""

[params]
slice = { required = false, help = "Only the cases of this slice." }
*/
with scores as not materialized (
    select series, run, runs.has_inputs, runs.has_expected, scores.*
    from {{ ref('_case_scores', missing='drop', by=resolved.weigh_by or 'slice') }} as scores
    join {{ ref('_history_runs') }} as runs using (series_key)
    {% if slice %}
    where slice = {{ slice }}
    {% endif %}
)

{% if resolved.formula %}
select scores.* replace (
    if(case_score is null, null, finite(whole + size * ({{ resolved.formula.over('(sum_{0} + term_{0} - sum_{0} / size)') }} - whole))) as case_score
)
from scores
join (
    select *, {{ resolved.formula.over('sum_{0}') }} as whole
    from (
        select series, count(*) / count(distinct run) as size{% for number in resolved.terms %}, fsum(term_{{ number }}) / count(distinct run) as sum_{{ number }}{% endfor %}

        from scores
        where case_score is not null
        group by series
    )
) using (series)
{% else %}
from scores
{% endif %}
