insert into _cases
select (select coalesce(max(case_key), 0) from _cases) + row_number() over (), case_id
from ({case_ids}) as incoming
anti join _cases using (case_id)
