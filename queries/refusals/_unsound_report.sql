/*
help = "Refuses a level that the report's fixed keys would misname, and a confirmation split that confirms nothing."

[params]
confidence = { type = "float", default = 0.95, min = 0.5, max = 0.999999, help = "Of every interval; tests use the matching level." }
*/
select 'The report''s intervals are named ci95, so it takes no other --confidence. `evalsql run sweep` does.' as refusal
where {{ confidence }} <> 0.95

{% if null_arm %}
union all

select refusal from {{ ref('_own_rerun', using={'_requested': '_entrants'}) }}
{% endif %}

{% if confirm %}
union all

select quoted({{ confirm }})
    || ' holds the very questions that picked the winner, so it cannot confirm it. Give --confirm another dataset.'
from {{ ref('_splits') }}
join {{ ref('_populations', using={'_requested': '_splits'}) }} using (series_key)
having count(*) = 2 and count(distinct population) = 1 and bool_and(has_inputs)
{% endif %}
