/*
help = "The ledger's entries as they now stand, in the order logged."

[params]
campaign = { type = "list", required = false, help = "Only these campaigns." }
withdrawn = { type = "bool", help = "Also list the entries that were withdrawn or moved away." }
*/
select
    campaign, lower(kind) as kind, coalesce(variant_id, number::varchar) as id, logged, dev_score, holdout_score, kept,
    parent, arm,
    if(kind = 'Read', dataset || ', for ' || purpose, change) as what,
    nullif(array_to_string(motivated_by, ','), '') as motivated_by,
    case when withdrawn then 'withdrawn' when count(*) over same > 1 then 'corrected' end as state,
    note
from _ledger
{% if campaign %}
where list_contains({{ campaign }}, campaign)
{% endif %}
window same as (partition by subject, campaign, number)
qualify entry = max(entry) over same and ({{ withdrawn }} or not withdrawn)
order by subject, entry
