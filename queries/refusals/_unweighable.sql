/*
help = "Refuses a metric that is not the mean of independent cases. Reading the tallies refuses arms whose cases do not pair."
guards = ["_only_means"]
*/
select distinct case
    when {{ reduce }} <> 'mean' then 'Repeats of ' || metric || ' are reduced by ' || {{ reduce }}
        || ', and labels of single outputs can correct only their mean. To use that, which is another number, pass --reduce mean.'
    when {{ "true" if cluster or resolved.over_repeats else "false" }} then 'The correction treats cases as independent, and those of ' || metric
        || ' are clustered. If they are independent, pass --cluster none.'
end as refusal
from {{ ref('tallies', by=none, slice=none) }}
