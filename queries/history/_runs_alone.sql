/*
help = "A list of the runs of a name, each read alone."
*/
from {{ ref('_each_arm') }} where candidate in (select arm from {{ ref('_runs') }})
