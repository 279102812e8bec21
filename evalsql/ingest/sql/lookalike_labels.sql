-- The first labels that are one but for letter case or outer spaces, and how many such sets there are.
select min(label) as one, max(label) as other, count(*) over () as sets_alike
from ({labels}) as labels
group by lower(trim(label))
having min(label) <> max(label)
order by one
limit 1
