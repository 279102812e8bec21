/*
help = "Refuses a description of a search that does not add up."

[params]
variants = { type = "int", required = false, min = 1, max = 1000000000, help = "How many variants were tried. Default: those logged." }
cases = { type = "int", required = false, min = 1, help = "The size of the dev set." }
borderline = { type = "int", required = false, min = 0, help = "How many of its cases go either way, whatever the variant." }
*/
select case
    when ({{ cases }} is null) <> ({{ borderline }} is null) then 'Give --cases and --borderline together.'
    when {{ borderline }}::bigint > {{ cases }}::bigint
        then '--borderline counts some of the --cases, so it cannot be larger.'
    when {{ variants }} is null and not exists (from _standing_entries)
        then 'Give --variants, --cases and --borderline, or log a campaign with `evalsql log variant --arm`.'
end as refusal
