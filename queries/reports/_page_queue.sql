/*
help = "The cases that a page holds, in the order of their turns, and in batches as in `_queue`."
materialize = true
*/
select * replace (row_number() over so_far as position, cast(floor(sum(text_bytes + 100) over so_far / 16e6) as bigint) as batch)
from {{ ref('_page_samples') }}
window so_far as (order by turn, priority, kind_cases desc, dataset, metric rows unbounded preceding)
qualify row_number() over so_far <= {{ sample }}
