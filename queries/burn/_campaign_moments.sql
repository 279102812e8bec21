/*
help = "The moments of the requested comparisons, over whole sets. `has_gaps` where --missing let some cases through."
*/
select
    moments.*, baseline, candidate, dataset, metric,
    comparison in (
        select comparison
        from {{ ref('_tallies', metric=none, dataset=none, slice=none, by=none, cluster=none, reduce='mean') }}
        where problem is not null
    ) as has_gaps
from {{ ref('_moments', metric=none, dataset=none, slice=none, by=none, cluster=none, reduce='mean') }} as moments
join {{ ref('_comparisons', metric=none, dataset=none) }} using (comparison)
