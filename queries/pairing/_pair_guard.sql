/*
help = "Refuses an unsound comparison, with counts, example ids and the way forward, and reports the cases waived."
*/
{% from 'words.jinja' import quoted %}
{% set known = hints('_problem_hints') %}
{% if known.no_problems %}
select null as refusal
{% else %}
with examples as (
    {% if known.all_waived %}
    select null as comparison, null as kind, null as ids
    {% else %}
    select
        comparison, kind,
        array_to_string(list(case_id order by case_id)[:5], ', ') || if(count(*) > 5, ', ...', '') as ids
    from {{ ref('_problem_examples') }}
    group by comparison, kind
    {% endif %}
),

grouped as (
    select
        comparison, waived, remedy,
        string_agg(concat(problem, ' (' || ids || ')'), '; ' order by kind, problem) as problems,
        if(count(ids) > 0, ' `evalsql run pairing` lists the cases.', '') as pointer
    from {{ ref('_problems') }}
    left join examples using (comparison, kind)
    group by comparison, waived, remedy
),

messages as (
    select
        waived,
        format('{} with {} ({} on {}): {}', {{ quoted('candidate') }}, {{ quoted('baseline') }}, metric, dataset, problems) as subject,
        '. ' || remedy || '.' || pointer as advice,
        row_number() over (partition by waived order by comparison, problems) as position,
        count(*) over (partition by waived) as messages
    from grouped
    join {{ ref('_comparisons') }} using (comparison)
    where must_be_sound or waived
)

select
    case when not waived then 'Cannot compare ' || subject || advice || rest end as refusal,
    case when waived then 'Comparing ' || subject
        || if({{ missing }} = 'zero', '; what has no score counts as 0.', '; what has no score is left out.') || rest
    end as note
from (select *, if(position = 8 and messages > 8, format(' And {:,} more like this.', messages - 8), '') as rest from messages)
where position <= 8
order by position
{% endif %}
