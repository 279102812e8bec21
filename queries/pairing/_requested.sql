/*
help = """
The comparisons to make: here, the one between the baseline and the candidate. Queries that make many at once
put their own list, with the same columns, in this one's place."""
guards = ["_shared_guard", "_choice_guard"]
*/
select baseline, candidate, dataset, metric, true as must_be_sound
from {{ ref('_shared') }}
