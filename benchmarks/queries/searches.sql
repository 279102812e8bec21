/*
help = "The first find of `explain` on every dataset at once."
*/
select dataset, is_found, condition
from {{ ref('_finds', using={'_requested': '_shared'}) }}
join {{ ref('_comparisons', using={'_requested': '_shared'}) }} using (comparison)
where position = 1
