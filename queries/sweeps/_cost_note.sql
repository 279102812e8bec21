/*
help = "Says why a report names no cheapest arm, where `cheapest` itself would refuse."
*/
select null as refusal, unpriced.refusal as note from {{ ref('_unpriced') }} as unpriced
