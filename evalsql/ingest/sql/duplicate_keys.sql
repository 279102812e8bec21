select series_key, case_id, repeat, count(*) over () as duplicates
from {rows}
group by series_key, case_id, repeat
having count(*) > 1
order by series_key, min(_row), case_id
limit 12
