/*
help = "The overview, unless it would have nothing to show: that is a refusal like any other."
*/
select 'overview' as query from (select count(*) from {{ ref('tallies', using={'_requested': '_all_unsound'}, by=none) }})
