/*
help = "Refuses to weight by costs that are absent or faulty."
*/
select
    case
        when faulty then 'Each slice needs one cost, a number of at least 0. Correct it for ' || slices || '.'
        else 'There is no cost for ' || slices || '. Store costs with `evalsql ingest FILE --into slice_costs`, '
            || 'or pass --costs FILE or --default-cost.'
    end as refusal
from (
    select faulty, listed(list(quoted(slice_name(slice)) order by slice)) as slices
    from {{ ref('_slice_costs') }}
    where cost is null or faulty
    group by faulty
)
