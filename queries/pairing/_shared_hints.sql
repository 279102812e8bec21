/*
help = "Whether the dataset and metric can be inferred."
*/
select count(*) > 0 as "some", count(*) = 1 as exactly_one, count(*) > 1 as several
from {{ ref('_shared') }}
