/*
help = "Says which arms have no cost; no row if all have one."
*/
{% from 'words.jinja' import counted, listed, quoted %}
select
    format('There is no cost for {} ({}), so the cheapest cannot be named. ', {{ counted('count(*)', 'arm') }}, {{ listed(quoted('arm'), 'arm') }})
        || 'Store the columns arm and cost_per_1k with `evalsql ingest FILE --into arms`.' as refusal
from {{ ref('_priced') }}
where cost_per_1k is null
having count(*) > 0
