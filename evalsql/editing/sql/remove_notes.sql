delete from case_notes
where case_id in (select unnest($1::varchar[])) and ($2::varchar is null or dataset = $2) and ($3::varchar is null or metric = $3)
returning case_id
