/*
help = "The note that counts on each case of each dataset and metric: the latest. Join it `using (dataset, metric, case_id)`."
materialize = true
*/
select measured.dataset, measured.metric, case_id, status as note_status, note, noted_at
from case_notes as notes
join (select distinct dataset, metric from {{ ref('_metrics', dataset=none) }}) as measured
    on coalesce(notes.dataset = measured.dataset, true) and coalesce(notes.metric = measured.metric, true)
qualify row_number() over (partition by measured.dataset, measured.metric, case_id order by noted_at desc, status, note) = 1
