/*
help = "The tree of variants, discarded ones included, each under the one it was edited from."
guards = ["_empty_ledger"]
*/
with recursive nodes as (
    select
        child.*, coalesce(parent.entry, 0) as parent_entry, parent.dev_score as parent_score,
        -- Discarded siblings come first and branch off; the last kept one continues its parent's line.
        first(child.entry) over siblings as eldest,
        lead(child.entry) over siblings as next_sibling,
        next_sibling is not null or not child.kept as branches
    from variants as child
    semi join {{ ref('_chosen_campaigns') }} using (campaign)
    left join variants as parent on parent.campaign = child.campaign and parent.variant_id = child.parent
    window siblings as (partition by child.campaign, parent.entry order by child.kept, child.entry)
),

-- A walk around the tree, as a linked list: stop +entry enters a variant and stop -entry leaves it.
stops as (
    select entry as stop, coalesce(first_child, -entry) as next_stop
    from nodes
    left join (select distinct parent_entry as entry, eldest as first_child from nodes) using (entry)
    union all
    select -entry, coalesce(next_sibling, nullif(-parent_entry, 0)) from nodes
),

-- Each round doubles the stride, so a chain of 10,000 variants takes 15 rounds and not 10,000.
strides as (
    select stop, next_stop, 1 as stops_left, 0 as round from stops
    union all
    select here.stop, there.next_stop, here.stops_left + coalesce(there.stops_left, 0), here.round + 1
    from strides as here
    left join strides as there on there.stop = here.next_stop
    where 1 << here.round < (select count(*) from stops)
),

walk as (
    select
        nodes.*, stop, stops_left,
        sum(sign(stop)) over so_far - 1 as depth,
        sum(sign(stop) * branches::int) over so_far as indent
    from (select stop, max(stops_left) as stops_left from strides group by stop)
    join nodes on entry = abs(stop)
    window so_far as (partition by campaign order by stops_left desc)
)

select
    campaign,
    repeat('│ ', least(indent - branches::int, 20)::int) || if(branches, '├ ', '') || variant_id as tree,
    variant_id, parent, depth::integer as depth, logged, kept, dev_score, dev_score - parent_score as dev_delta,
    change, motivated_by
from walk
where stop > 0
order by campaign, stops_left desc
