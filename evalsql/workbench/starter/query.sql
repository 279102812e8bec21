/*
help = "The slices with the most cases that got worse."

[params]
top = { type = "int", default = 10, min = 1, help = "How many slices to list." }
*/
-- `pairs` has one row per case. It brings --baseline, --candidate and the refusals of an unsound comparison with it.
select
    slice,
    count(*) as cases,
    count(*) filter (where movement = 'worsened') as worsened
from {{ ref('pairs') }}
group by slice
order by worsened desc, slice
limit {{ top }}
