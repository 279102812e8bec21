/*
help = "Comparisons with cases that cannot be paired, under the policy for missing ones."
*/
{% from 'words.jinja' import counted, quoted %}
with kinds as (
    select comparison, problem as kind, sum(cases) as cases, regexp_matches(problem, '^(missing|unscored)') as is_absence
    from {{ ref('_tallies') }}
    where problem is not null
    group by all
)

select
    comparison,
    kind,
    {{ counted('cases', 'case') }} || case
        when kind like '% baseline' then ' ' || replace(kind, 'baseline', {{ quoted('baseline') }})
        when kind like '% candidate' then ' ' || replace(kind, 'candidate', {{ quoted('candidate') }})
        when is_absence then ' ' || kind
        else ' whose ' || kind
    end as problem,
    case
        when is_absence then 'Rerun them, or leave them out with --missing drop'
            || if(better = 'lower', '', ', or count them as 0 with --missing zero')
        when kind like '% changed' then 'If they are still the same questions, pass --match id'
        when kind = 'slice differs' then 'Give every arm the same labels with `evalsql ingest --into slices`'
        when kind = 'label differs' then 'Give --by and --cluster a key that describes the case, not the run'
        else 'The best or worst of unequal numbers of tries is no fair comparison; use --reduce mean'
    end as remedy,
    is_absence and {{ missing }} <> 'refuse' as waived
from kinds
join {{ ref('_comparisons') }} using (comparison)
where baseline_key is not null and candidate_key is not null

union all

select
    comparison, null,
    case
        when baseline_key is null or candidate_key is null
            then {{ quoted('if(baseline_key is null, baseline, candidate)') }} || ' has no such results'
        when comparison in (select comparison from {{ ref('_tallies') }}) then 'no case has a score in both arms'
        else 'they have no slice ' || {{ quoted(slice) }}
    end,
    '`evalsql run summary` shows what each arm holds',
    false
from {{ ref('_comparisons') }}
where baseline_key is null or candidate_key is null or comparison not in (
    select comparison from {{ ref('_tallies') }} {{ '' if missing == 'refuse' else 'where paired' }}
)
