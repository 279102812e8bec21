/*
help = "The comparisons that are searched unasked."
*/
select comparison from {{ ref('_explainable') }} where obstacle is null
