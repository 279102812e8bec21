/*
help = "The delta on every dataset and metric that two arms share, with p-values adjusted for their number."

[params]
adjust = { type = "choice", choices = ["holm", "bh"], default = "holm", help = "How p-values are adjusted for their number: Holm's method, or Benjamini and Hochberg's." }
*/
with findings as (
    select *, case
        when direction is not null and (weights_disagree or ((hides_loss or own_finding = 'worse') and (hides_gain or own_finding = 'better'))) then 'trade'
        when hides_loss then 'worse'
        else own_finding
    end as finding
    from (
        -- A quantile has an interval and no p-value.
        select * exclude (finding), if(coalesce(significant(p_adjusted, confidence), true), finding, null) as own_finding
        from {{ 'holm' if adjust == 'holm' else 'benjamini_hochberg' }}({{ ref('_overview_rows', using={'_requested': '_shared'}) }})
    )
),

whole as (
    select
        -- What could hide a loss from this table.
        case
            when max(lost) > 0 then 'the candidate lacks a dataset or metric'
            when count(problem) > 0 then 'some could not be compared'
            when bool_or(direction is null and differing > 0) then 'some have no direction'
            when max(greatest(baseline_unscored, candidate_unscored)) > 0.05 and sum(dropped) > 0 then 'over 5% of an arm has no score'
            when bool_or(finding = 'better') then first(unseen order by dataset, metric) filter (where unseen is not null)
        end as doubt,
        case
            when bool_or(finding = 'trade') or (bool_or(finding = 'worse') and bool_or(finding = 'better')) then 'trade'
            when bool_or(finding = 'worse') then 'regression'
            when bool_or(finding = 'better') and doubt is null then 'improvement'
            when sum(differing) = 0 and doubt is null then 'inert'
            else 'undetermined'
        end as verdict
    from findings
    left join {{ ref('_hidden_losses', using={'_requested': '_shared'}) }} using (dataset, metric)
    cross join (select count(*) as lost from {{ ref('_unshared') }} where not is_shared and arm = {{ baseline }})
)

select
    dataset, metric, cases, baseline_score, candidate_score, delta, relative_delta, se,
    ci_low, ci_high, method, p_value, p_adjusted, mde, improved, worsened, tied, dropped, zeroed, problem,
    baseline, candidate, direction, scale, confidence, reason,
    finding, {{ adjust }} as adjust,
    rose, fell, direction_from, aggregate, formula, reduce, cluster, defined_by,
    if(direction is null, how_to_direct(metric), null) as advice, repeats_differ, also,
    baseline_unscored, candidate_unscored, remedy, verdict, doubt
from findings, whole
order by dataset, metric
