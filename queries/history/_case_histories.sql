/*
help = "Each case's `scores` in order, from its first run to its last, with a null for a run that gave it none."
materialize = true
split = { list = "_history_list", order = "dataset, metric, first_run" }

[params]
match = { type = "choice", choices = ["input", "id"], default = "input", help = "With `input`, a case whose input or expected answer changes is a new case from then on." }
*/
{% set runs = ref('_history_runs') %}
{% set is_traced = resolved.aggregate not in ('quantile', 'auroc') and not resolved.over_repeats %}
{% set is_macro = resolved.aggregate == 'macro' %}
with gathered as (
    select
        series, case_key, min(run) as first_run, max(run) as last_run, list(run) as held, list(case_score) as held_scores,
        min(case_score) as lowest, max(case_score) as highest, count(case_score) as scored, favg(case_score) as mean,
        any_value(case_id) as case_id, {{ 'arg_max(label, run)' if is_macro else 'null' }} as stratum,
        {{ 'arg_max(cluster, run)' if cluster else 'null::varchar' }} as cluster,
        bitstring_agg(run, 0, {{ resolved.series if resolved.has_data else 100000 }}) as is_held
    from {{ ref('_run_scores', using={'_requested': '_history_list'}) }}
    where {{ is_traced | lower }}
    group by series, case_key
    {% if match == 'input' and not resolved.same_cases %}
        {{ ', if(has_inputs, question, null)' if resolved.has_inputs else '' }}{{ ', if(has_expected, answer, null)' if resolved.has_expected else '' }}
    {% endif %}
),

ordered as (
    select
        * exclude (held, held_scores, is_held),
        -- Runs without the case are added past the end of its scores, where a list gives null.
        list_select(held_scores, list_grade_up(if(len(held) > last_run - first_run, held,
            held || [_run::integer for _run in range(first_run, last_run) if get_bit(is_held, _run::integer) = 0]))) as scores
    from gathered
)

select
    dataset, metric, case_key, case_id, cluster, first_run, scores, lowest, highest, scored, mean,
    {% if is_macro %}
    -- Each slice weighs the same, so a case counts for more in a small one.
    sum(scored) over (partition by series) / sum(scored) over same_stratum / count(distinct coalesce(stratum, '')) over (partition by series) as weight,
    fsum(scored * mean) over same_stratum / sum(scored) over same_stratum as centre,
    {% else %}
    1e0 as weight, 0e0 as centre,
    {% endif %}
    {% if resolved.formula %}
    false as is_binary
    {% elif resolved.is_binary %}
    true as is_binary
    {% else %}
    coalesce(lowest in (0, 1) and highest in (0, 1) and len(list_distinct(scores)) <= 2, true) as is_binary
    {% endif %}
from ordered
join (select distinct series, dataset, metric from {{ runs }}) using (series)
{% if is_macro %}
window same_stratum as (partition by series, stratum)
{% endif %}
