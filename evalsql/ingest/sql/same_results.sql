-- The arms, of those listed, that hold exactly the results of one origin.
with given as (
    select case_id, metric, repeat, score, output, error, latency_ms from ({rows}) where _origin = $origin
)

select arm
from _results as held
join _series using (series_key)
left join given using (case_id, metric, repeat)
where arm in $arms and dataset = $dataset
group by arm
having count(*) = (select count(*) from given) and bool_and(
    given.case_id is not null
    and (held.score, held.output, held.error, held.latency_ms)
        is not distinct from (given.score, given.output, given.error, given.latency_ms)
)
order by arm
