/*
help = "The delta on every dataset and metric that two arms share, with p-values adjusted for their number."

[params]
adjust = { type = "choice", choices = ["holm", "bh"], default = "holm", help = "How p-values are adjusted for their number: Holm's method, or Benjamini and Hochberg's." }
*/
select
    dataset, metric, cases, baseline_score, candidate_score, delta, relative_delta, se,
    ci_low, ci_high, method, p_value, p_adjusted, mde, improved, worsened, tied, dropped, zeroed, problem,
    baseline, candidate, direction, scale, confidence, reason,
    case
        when direction is not null and (weights_disagree or ((hides_loss or own_finding = 'worse') and (hides_gain or own_finding = 'better'))) then 'trade'
        when hides_loss then 'worse'
        else own_finding
    end as finding, {{ adjust }} as adjust,
    rose, fell, direction_from, aggregate, formula, reduce, cluster, defined_by,
    if(direction is null, how_to_direct(metric), null) as advice, repeats_differ, also
from (
    -- A quantile has an interval and no p-value.
    select * exclude (finding), if(coalesce(significant(p_adjusted, confidence), true), finding, null) as own_finding
    from {{ 'holm' if adjust == 'holm' else 'benjamini_hochberg' }}({{ ref('_overview_rows') }})
)
order by dataset, metric
