/*
help = "Refuses to weight by costs that are absent or faulty."
*/
select
    case
        {% if definitions.cost_by %}
        when faulty then 'A cost is a number of at least 0. Correct ' || listed(labels) || '.'
        else 'Some cases of ' || slices || ' have no cost. Add them to the table of costs, or pass --default-cost.'
        {% else %}
        when faulty then 'Each slice needs one cost, a number of at least 0. Correct it for ' || slices || '.'
        else 'There is no cost for ' || slices || '. Store costs with `evalsql ingest FILE --into slice_costs`, '
            || 'or pass --costs FILE or --default-cost.'
        {% endif %}
    end as refusal
from (
    select faulty, listed(list(quoted(slice_name(slice)) order by slice) filter (where is_first)) as slices, list_sort(list(distinct quoted(label))) as labels
    from (select *, row_number() over (partition by faulty, slice) = 1 as is_first from {{ ref('_slice_costs') }} where cost is null or faulty)
    group by faulty
)
