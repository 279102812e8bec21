/*
help = "The selection and confirmation splits: what identifies each, and its logged reads, which are null if none was logged."
*/
with logged as (
    select dataset, count(*) as reads, count(*) filter (where purpose = 'selection') as selections
    from reads
    group by dataset
)

select is_selection, has_inputs, population as split_digest, dataset || '@sha256:' || left(population, 16) as split, logged.*
from {{ ref('_split_measures') }}
join {{ ref('_populations', using={'_wanted': '_split_measures'}) }} using (measure_key)
left join logged using (dataset)
