/*
help = "Refuses a gate with no rule, which would pass anything, and a rule that a metric could never meet or never break."
*/
with rules as (
    select *, '--' || replace(rule, '_', '-') as flag, bool_or(fits) over (partition by rule, own_metric) as fits_some
    from {{ ref('_applied_rules') }}
)

select distinct case
    when not fits_some and gain_sign < 0
        then 'Lower is better for ' || metric || ', so ' || flag || ' would fail the better arms. Use --min-lower or --max-score.'
    when not fits_some
        then 'Higher is better for ' || metric || ', so --max-score would fail the better arms. Use --min-lower or --min-score.'
    when fits and rule = 'max_score' and required > coalesce(top_of_range, span) then format(
        '--max-score {:g} is above any score that {} can have. Give it in the metric''s unit, or declare a wider range.', required, metric)
    -- A baseline of zero is no fault of the policy, so that is left to the rule.
    when typed_unit <> '%' then misread{% if definitions.policy.is_suite %} || ' A metric can have its own rules, under [gate.NAME].'{% endif %}
end as refusal
from rules

union all

select
    {% if definitions.policy.has_baseline %}
    'A gate needs at least one rule, such as --no-regression or --min-lower'
    {% else %}
    'With no baseline, a gate needs at least one rule such as --min-score, --max-score or --min-case-score'
    {% endif %}
    || ': as a flag, in a policy file, or under [gate] in evalsql.toml. --help lists the rules.'
where not exists (from rules) and exists (from {{ ref('_comparisons') }})
order by all
