/*
help = "Refuses to name the cheapest arm while some have no cost."

[params]
allow_unpriced = { type = "bool", help = "Where an arm has no cost, give no row and a note, instead of refusing." }
*/
select
    format('There is no cost for {} ({}), so the cheapest cannot be named. ', counted(count(*), 'arm'), listed(list(quoted(arm) order by arm)))
        || 'Store the columns arm and cost_per_1k with `evalsql ingest FILE --into arms`.' as note,
    if({{ allow_unpriced }}, null, note) as refusal
from {{ ref('_ranking') }}
where cost_per_1k is null
having count(*) > 0
