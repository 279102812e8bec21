/*
help = "Refuses to rank, or to call anything a gain or a loss, where it is not known which way is better."
*/
select distinct 'It is not known whether higher or lower ' || metric || ' is better. ' || how_to_direct(metric) as refusal
from {{ ref('_comparisons') }}
where direction is null
order by refusal
limit 5
