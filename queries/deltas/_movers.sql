/*
help = "How many cases of each slice moved by at least the threshold. It takes a second scan, so it runs only if there is one."
materialize = true
*/
select
    comparison,
    {{ 'part' if by else 'slice as part' }},
    count(*) filter (where movement = 'improved') as improved,
    count(*) filter (where movement = 'worsened') as worsened
from {{ ref('_movements') }}
group by all
