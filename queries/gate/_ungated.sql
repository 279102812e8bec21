/*
help = "What the baseline has and the candidate lacks, and each metric that has rules of its own and was not tested."
*/
with held as (
    select dataset, metric, bool_or(arm = {{ baseline }}) as in_baseline, bool_or(arm = {{ candidate }}) as in_candidate
    from {{ ref('_metrics') }}
    where not is_usage
    group by dataset, metric
)

select dataset, metric, 10 as position, 'no_lost_results' as rule, 0e0 as required, 1e0 as observed, 'fail' as status,
    'the candidate has no results for ' || metric || ' on ' || dataset as detail, 'lost' as cause
from held
where in_baseline and not in_candidate
{% if definitions.rules %}

union all

select null, own_metric, position, rule, null, null, 'unknown', 'the policy has rules for ' || quoted(own_metric) || case
    when own_metric in (select metric from held where in_baseline and in_candidate) or is_known and {{ (not definitions.policy.is_suite) | lower }}
        then ', which was not tested. `evalsql gate` tests every metric'
    when is_known then ', which only one arm has. Rerun the other with it, or gate the candidate alone'
    else ', and there is no such metric. Correct the name, read that column with --score, or remove them'
end, 'untested'
from (
    select *, own_metric in (
        select unnest(list_append(usage, metric)) from {{ ref('_metrics', metric=none, dataset=none) }} where arm in ({{ baseline }}, {{ candidate }})
    ) as is_known
    from {{ ref('_policy') }}
    where own_metric is not null and typed <> 'false' and {{ 'true' if definitions.policy.has_baseline else 'not needs_baseline' }}
)
where (own_metric, rule) not in (select (metric, rule) from {{ ref('_applied_rules') }})
    and own_metric not in (select metric from held where in_baseline and not in_candidate)
    -- With --metric or --dataset the rest is left out on purpose, but a slip in a name is not.
    and case
        when is_known then {{ (not definitions.policy.is_narrowed) | lower }}
        else coalesce(damerau_levenshtein(lower(own_metric), lower({{ metric }})) <= 2, true)
    end
{% endif %}
