-- The latest note counts, so a new one comes after all others even if the clock was set back.
insert into case_notes (case_id, dataset, metric, status, note, noted_at)
select unnest($1::varchar[]), $2, $3, $4, $5, greatest(make_timestamp(epoch_us(now())), (select max(noted_at) + interval 1 microsecond from case_notes))
