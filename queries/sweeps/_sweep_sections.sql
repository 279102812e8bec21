/*
help = "The queries of the sweep report that can be answered: `cheapest` needs every arm's cost."
*/
select unnest([
    '_sweep_report', '_conclusion', 'sweep', 'surface', 'knobs',
    if(exists (from {{ ref('_unpriced') }}), null, 'cheapest')
]) as query
