/*
help = "Refuses two arms that have no votes between them, or have them on several datasets or metrics."
*/
with found as (
    select
        list(distinct as_flag('dataset', [dataset]) || ' ' || as_flag('metric', [metric])) filter (where is_wanted) as choices,
        list(distinct quoted(arm) || ' against ' || quoted(rival)) filter (where rival is not null) as held,
        list(distinct quoted(rival)) filter (where not is_wanted and rival is not null) as others,
        count(distinct arm) filter (where rival is not null) = 2 and count(distinct rival) = 1 as share_a_rival
    from {{ ref('_opponents') }}
),

names as (
    select list(distinct name) as known, list_filter([{{ candidate }}, {{ baseline }}], lambda name: not list_contains(known, name)) as unknown,
        unknown[1] as mistyped
    from (select arm as name from _series union all select rival from {{ ref('_opponents') }} where rival is not null)
)

select
    case
        when {{ baseline }} = {{ candidate }} then 'The baseline and the candidate are the same arm. Name two.'
        when len(choices) > 1 then 'There are votes on more than one dataset or metric. Choose from: ' || listed(list_sort(choices), 12) || '.'
        when choices is not null then null
        when len(unknown) = 2 then 'Neither ' || quoted({{ baseline }}) || ' nor ' || quoted({{ candidate }}) || ' has any results.'
        when mistyped is not null then 'There is no arm ' || quoted(mistyped) || '.'
        else 'There are no votes between ' || quoted({{ baseline }}) || ' and ' || quoted({{ candidate }}) || case
            when share_a_rival then ', but both were judged against one other arm. `evalsql compare` compares those win rates.'
            when held is not null then '. There are votes of ' || listed(list_sort(held), 8) || '.'
            else '. Votes come from a table with the columns model_a, model_b and winner. For scores, use `evalsql compare`.'
        end
    end as refusal,
    'Votes against other arms are not counted: ' || listed(list_sort(others)) || '.' as note,
    if(choices is null, mistyped, null) as mistyped, known
from found, names
