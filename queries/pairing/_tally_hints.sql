/*
help = "What the tallies allow later steps to skip."
*/
select
    bool_and(problem is null) and count(distinct comparison) = (select count(*) from {{ ref('_comparisons') }}) as all_paired,
    bool_and(is_binary) filter (where paired) as all_binary,
    not bool_or(is_binary and paired) as none_binary,
    sum(rose + fell) > 0 as some_moved
from {{ ref('_tallies') }}
