/*
help = "Refuses an empty ledger and a mistyped campaign."

[params]
campaign = { type = "list", required = false, help = "Only these campaigns. Default: every one, each on its own." }
*/
{% from 'words.jinja' import quoted %}
with logged as (
    select list(distinct campaign) as known from _standing_entries
)

select
    'The ledger is empty. Start it with `evalsql log variant` or `evalsql log checkpoint`, '
        || 'or read yours in with `evalsql ingest FILE --into log`.' as refusal,
    null as mistyped,
    known
from logged
where known is null
{% if campaign %}

union all

select 'There is no campaign ' || {{ quoted('name') }} || '.', name, known
from logged
cross join (select unnest({{ campaign }}) as name)
where not list_contains(known, name)
{% endif %}
