/*
help = "Refuses an empty sample, and notes one that shows no outputs."
*/
{% set named = [baseline, candidate, arm] | select | list %}
select
    case when count(*) = 0 or count(distinct arm) < {{ 'len(list_distinct([%s, %s, %s]::varchar[]))' % (baseline, candidate, arm) }}
        then 'No case has a score in ' || {{ "'that arm'" if named | length == 1 else "'each of these arms'" }}
        || ', so there is nothing to label. `evalsql run summary` shows what each holds; choose with BASELINE CANDIDATE or --arm.'
    end as refusal,
    case when count(output) = 0 then 'No outputs are stored for these cases, so the sheet has only their ids. '
        || 'To show outputs, ingest them with --map output=COLUMN --replace.'
    end as note
from {{ ref('label_sample') }}
