/*
help = "Whether `cheapest` would be refused for want of a cost."
*/
select exists (from {{ ref('_unpriced') }}) as some_unpriced
