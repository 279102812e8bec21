/*
help = "The controls that a DVC diff does not mention."
*/
select distinct named
from unnest({{ control }}::varchar[]) as given (named)
where named not in (select unnest(controls) from {{ ref('_dvc_parameters') }})
