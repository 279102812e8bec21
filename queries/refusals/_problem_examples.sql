/*
help = "A few ids for each kind of problem case. This second scan runs only on the way to a refusal."
*/
select comparison, problem as kind, case_id
from {{ ref('_case_pairs') }}
where problem is not null{{ ' and is_first' if by.regroups else '' }}
qualify row_number() over (partition by comparison, problem order by case_id) <= 6
order by comparison, kind, case_id
