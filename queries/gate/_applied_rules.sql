/*
help = "Each dataset and metric with each rule that applies to it, and the `required` value in the metric's unit."
materialize = true
refusals = ["_unfit_rules"]
*/
{% set evidence = ref('_evidence', using={'_repeats': '_counted_repeats', 'churn_floor': 'churn_floor'}) %}
with gated as (
    from {{ evidence }}
    -- A formula's column with no direction, such as a count of words, is gated through that formula.
    {% for formula, column in definitions.formula_columns %}
    {{ 'where' if loop.first else '    and' }} not (metric = {{ column }} and direction is null and dataset in (select dataset from {{ evidence }} where metric = {{ formula }})
        and not exists (from {{ ref('_policy') }} where own_metric = metric))
    {% endfor %}
),

matched as (
    select
        dataset, metric, policy.*,
        -- A floor for every metric is meant for those where higher is better, and a ceiling for the others.
        coalesce(gain_sign = case when rule = 'max_score' then -1 when rule in ('min_score', 'min_case_score') then 1 end, true) as fits
    from gated
    -- Latency, tokens and cost are gated beside the scores by their own rules alone.
    join {{ ref('_policy') }} as policy on own_metric = metric or (own_metric is null and not (is_usage and {{ metric }} is null))
    where not (needs_baseline and {{ 'is_new' if definitions.policy.has_baseline else 'true' }})
    qualify row_number() over (partition by dataset, metric, rule order by own_metric nulls last) = 1
),

applied as (
    select * from matched where typed <> 'false'
    {% if definitions.policy.has_default %}

    union all by name

    -- No metric goes unguarded, unless the policy turns this off. Rules on the evidence or on slices put no bound on its score.
    select dataset, metric, 8 as position, 'no_regression' as rule, 'true' as typed, true as fits
    from gated
    anti join (from matched where rule = 'no_regression' or (fits and typed <> 'false' and rule not in ('min_cases', 'max_width', 'no_slice_regression')))
        using (dataset, metric)
    where not is_new
    {% endif %}
),

numbered as (
    select
        * replace (coalesce(span, if(scale = 'fraction', 1e0, null)) as span),
        if(typed = 'true', 0, rtrim(typed, 'pt%')::double) as typed_number,
        case when ends_with(typed, 'pt') then 'pt' when ends_with(typed, '%') then '%' else 'bare' end as typed_unit,
        greatest(abs(baseline_score), abs(candidate_score)) as size
    from applied join {{ evidence }} as evidence using (dataset, metric)
)

{% if min_lower or max_width or definitions.rules %}
select * exclude (amount, refusal), amount as required, if(rule in ('min_lower', 'max_width') and problem is null, refusal, null) as misread
from typed_delta(numbered, typed_number, typed_unit, '--' || replace(rule, '_', '-'), family := (metric, rule))
{% else %}
select *, typed_number as required, null::varchar as misread from numbered
{% endif %}
