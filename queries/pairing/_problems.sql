/*
help = "Every reason to refuse a comparison, with its remedy. A `waived` one is only reported."
materialize = true

[params]
same_unit = { type = "bool", help = "The scores share a unit, even if some look like fractions and others like percentages." }
*/
{% from 'statistics.jinja' import differ %}
{% from 'words.jinja' import counted, quoted %}
{% set known = hints('_pair_hints') %}
with refused as (
    select
        comparison,
        'lower is better, so a zero would count a missing case as perfect' as problem,
        'Use --missing drop' as remedy
    from {{ ref('_comparisons') }}
    where better = 'lower' and {{ missing }} = 'zero'

    {% if not known.no_contracts %}
    union all
    select
        comparison,
        'the contract differs: ' || before.field || ' is ' || {{ quoted('before.value') }} || ' against ' || {{ quoted('after.value') }},
        'They do not measure the same thing; `evalsql audit` shows each boundary'
    from {{ ref('_comparisons') }} as comparisons
    join contracts as before
        on (before.arm, before.dataset, before.metric) = (baseline, comparisons.dataset, comparisons.metric)
    join contracts as after
        on (after.arm, after.dataset, after.metric, after.field) = (candidate, before.dataset, before.metric, before.field)
    where {{ differ('before.field', 'before.value', 'after.value') }}
    {% endif %}

    {% if not (same_unit or known.one_scale) %}
    union all
    select comparison, problem, 'Put them on one scale or, if they already are, pass --same-unit'
    from {{ ref('_mixed_scales') }}
    {% endif %}

    {% if reduce in ('max', 'min') %}
    union all
    select
        comparison,
        format('cases have from {} to {} repeats', min(fewest_repeats), max(most_repeats)),
        '--reduce ' || {{ reduce }} || ' needs the same number for every case; use --reduce mean'
    from {{ ref('_tallies') }}
    where paired
    group by comparison
    having min(fewest_repeats) <> max(most_repeats) and not bool_or(problem is not distinct from 'repeat counts differ')
    {% endif %}

    {% if cluster %}
    union all
    select
        comparison,
        {{ counted('sum(cases)', 'case') }} || ' with no value for the meta key ' || {{ quoted(cluster) }},
        'Give --cluster a key that every case has'
    from {{ ref('_tallies') }}
    where paired and cluster is null and {{ cluster }} <> 'slice'
    group by comparison
    {% endif %}
)

select comparison, cast(null as varchar) as kind, problem, remedy, false as waived
from refused
{% if not hints('_tally_hints').all_paired %}
union all
select comparison, kind, problem, remedy, waived
from {{ ref('_case_problems') }}
{% endif %}
