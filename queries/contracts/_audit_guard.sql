/*
help = "Refuses arms with no measure to audit. Arms with one each are audited even if it is not the same one."
*/
select refusal
from {{ ref('_shared_guard') }}
where (select count(distinct side) from {{ ref('_audited') }}) < 2
