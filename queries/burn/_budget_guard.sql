/*
help = "Refuses a mistyped campaign. An empty ledger is no fault here: nothing has been read."
*/
{% if campaign %}
select * from {{ ref('_campaign_guard') }}
{% else %}
select null as refusal
{% endif %}
