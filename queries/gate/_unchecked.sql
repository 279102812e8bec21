/*
help = "What the arms hold and the gate applied no rule to, and the rules that it could not apply."
*/
with held as (
    select dataset, metric, bool_or(arm = {{ baseline }}) as in_baseline
    from {{ ref('_metrics', metric=none, dataset=none) }}
    where arm in ({{ baseline }}, {{ candidate }})
    group by dataset, metric
),

usage as (
    select distinct unnest(usage) as metric from {{ ref('_metrics', metric=none, dataset=none) }} where arm = {{ candidate }}
)

select if(in_baseline, 'no rule', 'new') as kind, dataset, metric as name from held
anti join (from {{ ref('_suite_gate') }} where {{ 'baseline is not null' if definitions.policy.has_baseline else 'true' }}) using (dataset, metric)
union all
select 'usage', null, metric from usage anti join {{ ref('_suite_gate') }} using (metric)
{% if not definitions.policy.has_baseline %}
union all
select distinct 'needs baseline', null, rule from {{ ref('_policy') }} where needs_baseline and typed <> 'false'
{% endif %}
order by all
