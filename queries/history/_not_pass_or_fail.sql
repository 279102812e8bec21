/*
help = "Says which metrics have no cases that can be called broken, since an empty list would read as a clean bill of health."
*/
select null::varchar as refusal,
    'Only pass-or-fail scores can be called broken or flaky, so there are no such cases for ' || listed(list(distinct metric order by metric)) || '.' as note
from {{ ref('_history_series') }}
where is_binary is not true
having count(*) > 0
