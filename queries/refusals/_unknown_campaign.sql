/*
help = "Refuses a mistyped campaign."

[params]
campaign = { type = "list", required = false, help = "Only these campaigns. Default: every one, each on its own." }
*/
{% if campaign %}
select refusal, null as mistyped, null as known from {{ ref('_empty_ledger') }}

union all

select 'There is no campaign ' || quoted(name) || '.', name, known
from (select list(distinct campaign) as known from _standing_entries)
cross join (select unnest({{ campaign }}) as name)
where not list_contains(known, name)
{% endif %}
