select case_id, list(distinct dataset)
from _results
join _series using (series_key)
where case_key in (select case_key from _cases where case_id in (select unnest($1::varchar[]))) and dataset = coalesce($2, dataset)
group by case_id
