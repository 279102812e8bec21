/*
help = "Refuses a level that the report's fixed keys would misname, and a confirmation split that confirms nothing."
*/
{% from 'words.jinja' import quoted %}
select 'The report''s intervals are named ci95, so it takes no other --confidence. `evalsql run sweep` does.' as refusal
from {{ ref('_levels') }}
where confidence <> 0.95

union all

select refusal from {{ ref('_null_guard', using={'_requested': '_sweep_requested'}) }}

{% if confirm %}
union all

select {{ quoted(confirm) }} || ' holds the very questions that picked the winner, so it cannot confirm it. Give --confirm another dataset.'
from {{ ref('_splits') }}
having count(*) = 2 and count(distinct split_digest) = 1 and bool_and(has_inputs)
{% endif %}
