-- Cases whose repeats carry different slice labels. Having no label counts as one.
select series_key, case_id, min(coalesce(slice, '')) as one, max(coalesce(slice, '')) as other, count(*) over () as cases
from {rows}
group by series_key, case_id
having min(coalesce(slice, '')) <> max(coalesce(slice, ''))
order by series_key, case_id
limit 1
