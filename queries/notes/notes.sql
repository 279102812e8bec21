/*
help = "The notes on cases, latest first. A later note on the same case, dataset and metric replaces an earlier one."

[params]
status = { type = "choice", choices = ["known", "bad-label", "fixed"], required = false, help = "Only notes with this status." }
all = { type = "bool", help = "Also the notes that were replaced." }
*/
select case_id, status, note, dataset, metric, noted_at
from case_notes
qualify ({{ all }} or noted_at = max(noted_at) over (partition by case_id, dataset, metric)) and status = coalesce({{ status }}, status)
order by noted_at desc, case_id, dataset, metric
