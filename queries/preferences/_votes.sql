/*
help = "Each vote between the two arms: the candidate's share of it, and whether it was shown first or second, if that is known."
materialize = true
guards = ["_only_means", "_only_over_cases"]
refusals = ["_unfit_votes"]

[params]
slice = { required = false, help = "Only the cases of this slice." }
by = { required = false, help = "Group by this meta key, or by `slice`." }
missing = { type = "choice", choices = ["refuse", "drop", "zero"], default = "refuse", help = "`drop` leaves out votes that have no verdict." }
reduce = { type = "choice", choices = ["mean", "median", "mode", "max", "min", "pass@{K}", "pass^{K}", "at_least_{K}"], required = false, of_metric = true, help = "How repeats become one score per case. Default: the metric's own, else mean." }
shuffled = { type = "bool", help = "The two answers were shown in a random order, though the file does not say so." }
*/
with stored as materialized (
    select
        case_key, case_id, score, case_label(slice, meta, 'opponent') as opponent, case_label(slice, meta, 'shown') as shown,
        {% for name, key in [('label', by), ('cluster', cluster)] %}
        {{ 'case_value(slice, meta, %s, task, expected)' % key if key else 'cast(null as varchar)' }} as {{ name }}{{ '' if loop.last else ',' }}
        {% endfor %}
    from {{ ref('_scored_repeats') }}
    {% if slice %}
    where slice = {{ slice }}
    {% endif %}
)

select
    case_key, case_id, label, cluster, dataset, metric, {{ cluster }}::varchar as cluster_key, {{ slice }}::varchar as slice,
    if(voted.candidate = {{ candidate }}, score, 1 - score) as share,
    case
        when shown in ('first', 'second') then if((shown = 'first') = (voted.candidate = {{ candidate }}), 'first', 'second')
        when shown = 'shuffled' then 'shuffled'
    end as shown,
    -- Votes may say which answer is the more toxic. Only a declaration tells, since they may as well say which is the better.
    if(direction = 'lower' and direction_from <> 'name', 'lower', 'higher') as direction,
    {{ shuffled }} as is_shuffled
from stored
join (select rival from {{ ref('_voted') }}) on opponent = rival
cross join {{ ref('_comparisons') }} as voted
