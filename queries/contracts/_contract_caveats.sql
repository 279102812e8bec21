/*
help = "Reports each contract difference that was ignored, and what only one arm declares. Refuses candidates that differ among themselves."
accepts = "_case_scores"
*/
{% if resolved.declares_something or resolved.controls %}
with told as (
    select
        boundaries.*, dataset, metric, must_be_sound, comparisons.baseline as baseline_arm, comparisons.candidate as candidate_arm,
        if(boundaries.baseline is null, candidate_arm, baseline_arm) as declarer,
        if(boundaries.baseline is null, baseline_arm, candidate_arm) as other,
        field || ' ' || quoted(shortened(coalesce(boundaries.baseline, boundaries.candidate))) as declared
    from {{ ref('_boundaries') }} as boundaries
    join {{ ref('_comparisons') }} as comparisons using (comparison)
    where baseline_key + candidate_key is not null
),

notes as (
    select
        'Ignoring a contract difference, as asked: ' || field || ' is '
        || coalesce(quoted(shortened(baseline)), 'absent') || ' in ' || quoted(baseline_arm) || ' and '
        || coalesce(quoted(shortened(candidate)), 'absent') || ' in ' || listed(list_sort(list(distinct quoted(candidate_arm))))
        || if(is_defining_field(field), '. The first is used for both.', '.') as note
    from told
    where waiver = 'ignored' and (differs or doubt is not null or (baseline is null) <> (candidate is null))
    group by field, baseline, candidate, baseline_arm

    union

    select
        'Only ' || listed(list_sort(list(distinct quoted(declarer)))) || ' declares ' || listed(list_sort(list(distinct declared)), 3)
        || if(is_defining_field(field), ', which is applied to {} too.', ', so it is not known whether {} was scored the same way.')
            .format(listed(list_sort(list(distinct quoted(other)))))
    from told
    where waiver is null and doubt is null and (baseline is null) <> (candidate is null)
        and (starts_with(field, 'control.') or (is_defining_field(field) and field <> 'direction'))
    group by is_defining_field(field), baseline is null
),

-- Where a sweep's baseline declares nothing, pairing each arm with it would not show that they disagree.
peers as (
    select baseline_arm, dataset, metric, field, candidate as value, candidate_arm as arm
    from told
    where must_be_sound and waiver is null and baseline is null and candidate is not null and field <> 'direction'
    union all
    select baseline, dataset, metric, 'direction', direction, candidate
    from {{ ref('_comparisons') }}
    where must_be_sound and direction is not null and comparison not in (
        select comparison from told where field = 'direction' and baseline is not null
    )
)

select null::varchar as refusal, note from notes

union all

select
    format(
        'Cannot rank {} with {}: the contract differs: {} is {} against {}. They do not measure the same thing; `evalsql audit` shows each boundary.',
        quoted(max((value, arm))[2]), quoted(min((value, arm))[2]), field, quoted(max(value)), quoted(min(value))
    ),
    null
from peers
group by baseline_arm, dataset, metric, field
having baseline_arm is not null and contract_differs(field, min(value), max(value))
order by all
{% endif %}
