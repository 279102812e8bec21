/*
help = "Whether the slice and meta keys that were asked for turned up in the scan."
*/
select count(*) > 0 {{ 'and count(part) > 0' if by else '' }} {{ 'and count(cluster) > 0' if cluster else '' }} as all_found
from {{ ref('_tallies') }}
