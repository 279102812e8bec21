/*
help = "Every reason to refuse a comparison, with its remedy. A `waived` one is only reported."
shown_as = "_problem_cases"
guards = ["_contract_caveats"]
*/
{% set may_list_failures = not (resolved.same_cases or resolved.compares_runs or slice) %}
with kinds as (
    select
        comparison, problem as kind, sum(cases) as cases, starts_with(problem, 'missing') or starts_with(problem, 'unscored') as is_absence,
        1 - sum(if(starts_with(problem, 'missing'), sum(cases), 0)) over whole / sum(sum(cases)) over whole as shared_share
    from {{ ref('tallies') }}{{ ' where is_first' if by.regroups else '' }}
    group by comparison, problem
    window whole as (partition by comparison)
    qualify problem is not null

    union all

    -- Nothing to compare at all.
    select comparison, null, null, false, null
    from {{ ref('_comparisons') }}
    anti join (from {{ ref('tallies') }} {{ '' if missing == 'refuse' else 'where paired' }}) using (comparison)
    {% if resolved.lacks_results %}

    union

    select comparison, null, null, false, null from {{ ref('_comparisons') }} where baseline_key is null or candidate_key is null
    {% endif %}
),

{% if may_list_failures %}
-- Two arms with nothing but zeros, on different cases, are lists of failures. Any way to pair them gives 0 against 0.
failure_lists as (
    select comparison
    from {{ ref('tallies') }}
    group by comparison
    having bool_and(coalesce(baseline_min, 0) = 0 and coalesce(baseline_max, 0) = 0 and coalesce(candidate_min, 0) = 0 and coalesce(candidate_max, 0) = 0)
        and min(baseline_min) = min(candidate_min) and coalesce(min(gain_sign), 1) > 0
        and 10 * sum(cases) filter (where starts_with(problem, 'missing')) >= sum(cases)
),
{% endif %}

problems as (
    select
        comparison, kind,
        case
            when kind is not null then counted(cases, 'case') || if(is_absence, ' ', ' whose ') || if(
                ends_with(kind, 'baseline'), replace(kind, 'baseline', quoted(baseline)), replace(kind, 'candidate', quoted(candidate))
            )
            when baseline_key + candidate_key is null
                then quoted(if(baseline_key is null, baseline, candidate)) || ' has no such results'
            {% if slice %}
            when comparison not in (select comparison from {{ ref('tallies') }}) then 'they have no slice ' || quoted({{ slice }})
            {% endif %}
            else 'no case has a score' || if(baseline = candidate, '', ' in both arms')
        end as problem,
        case
            when kind is null then '`evalsql run summary` shows what each arm holds'
            when is_absence and shared_share = 0 then 'The arms share no case id. Check which column is read as the id (--map case_id=COLUMN)'
            when is_absence then 'Rerun them, or leave them out with --missing drop'
                {% if resolved.aggregate in ('mean', 'macro', 'quantile') and not resolved.range %}
                || if(must_be_sound and gain_sign > 0 and shared_share >= 0.5, ', or count them as 0 with --missing zero', '')
                {% endif %}
            when starts_with(kind, 'score is out') then 'The range is declared as ' || replace({{ resolved.text('range') }}, ',', ' to ')
                || '. Correct it or, if such a value means no score, declare it with --unscored'
            when kind = 'slice differs' then 'Give every arm the same labels with `evalsql ingest --into slices`'
            when kind = 'label differs' then 'Give --by and --cluster a key that describes the case, not the run'
            when kind = 'repeat counts differ'
                then {{ "'More repeats smooth the scores, which raises AUROC; give both arms as many'" if resolved.aggregate == 'auroc' else
                    "'The best, worst or middle of unequal numbers of tries is no fair comparison; use --reduce mean'" }}
            else 'If they are still the same questions, pass --match id'
        end as remedy,
        {{ 'false' if missing == 'refuse' else 'is_absence and shared_share > 0' }} as waived
    from kinds
    join {{ ref('_comparisons') }} using (comparison)
    {{ 'anti join failure_lists using (comparison)' if may_list_failures else '' }}
    where kind is null or baseline_key + candidate_key is not null

    {% if may_list_failures %}
    union all
    select
        comparison, null, 'every score is 0 and the arms have different cases, as if only the failures were listed',
        'Export every case, with those that passed', false
    from failure_lists
    {% endif %}

    {% if missing == 'zero' %}
    union all
    select comparison, null, 'lower is better, so a zero would count a missing case as perfect', 'Use --missing drop', false
    from {{ ref('_comparisons') }}
    where gain_sign < 0
    {% endif %}

    {% if reduce in ('max', 'min', 'at_least_{K}') %}
    union all
    select
        comparison, null, format('cases have from {} to {} repeats', min(fewest_repeats), max(most_repeats)),
        '--reduce ' || {{ reduce }} || ' needs the same number for every case; use --reduce mean', false
    from {{ ref('tallies') }}
    where paired
    group by comparison
    having min(fewest_repeats) <> max(most_repeats) and not bool_or(problem is not distinct from 'repeat counts differ')
    {% endif %}

    {% if resolved.pools_runs and (resolved.aggregate == 'auroc' or resolved.over_repeats or (resolved.aggregate == 'quantile' and reduce != 'mean')) %}
    union all
    select comparison, null, '{{ 'a test over whole repeats' if resolved.over_repeats else resolved.aggregate_name }} cannot be taken from several runs at once',
        'Use one run as the baseline, such as ' || regexp_replace(baseline, '@last[0-9]+$', '@previous'), false
    from {{ ref('_comparisons') }}
    {% endif %}

    {% if cluster %}
    union all
    select
        comparison, null, counted(sum(cases), 'case') || ' with no value for the meta key ' || quoted({{ cluster }}),
        'Give --cluster a key that every case has', false
    from {{ ref('tallies') }}
    where paired and cluster is null and {{ cluster }} <> 'slice'{{ ' and is_first' if by.regroups else '' }}
    group by comparison
    {% endif %}

    {% if resolved.declares_something or resolved.controls or ignore_contract %}
    union all
    select
        comparison, null,
        coalesce(doubt, 'the contract differs: ' || field || ' is ' || quoted(shortened(baseline)) || ' against ' || quoted(shortened(candidate))),
        case
            when doubt is not null then 'That is a control of the metric. Correct its name, or ingest results that have it'
            when field = 'control.opponent' then 'A win rate depends on the opponent. For votes between two arms, use `evalsql run preference`'
            when is_defining_field(field) then 'Say which holds for both arms with --' || field
            else 'They do not measure the same thing; `evalsql audit` shows each boundary' || if(
                starts_with(field, 'control.'), '. If that is deliberate, add --ignore-contract ' || split_part(field, '.', -1), ''
            )
        end,
        false
    from {{ ref('_boundaries') }}
    where waiver is null and (differs or doubt is not null)
    {% endif %}

    {% if resolved.aggregate != 'mean' or resolved.range or resolved.may_hold_placeholders or resolved.over_repeats %}
    union all
    select comparison, null, problem, remedy, false from {{ ref('_unfit_definition') }}
    {% endif %}

    {% if resolved.has_scores_over_one and not same_unit and not resolved.formula %}
    union all
    select comparison, null, problem, 'Put them on one scale or, if they already are, pass --same-unit', false
    from {{ ref('_mixed_scales') }}
    {% endif %}
)

-- Rows with one `cause` stop several datasets or metrics of one pair of arms. `size` counts their cases.
select
    problems.*, concat(baseline, chr(10), candidate, chr(10), split_part(remedy, ', or count them', 1)) as cause,
    coalesce(kinds.cases, 0)::bigint as size, {{ 'kinds.cases' if resolved.compares_runs else 'null' }}::bigint as cases_of_runs
from problems join {{ ref('_comparisons') }} using (comparison) left join kinds using (comparison, kind)
