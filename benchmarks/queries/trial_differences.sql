/*
help = "Each trial is some datasets, named TRIAL/NUMBER. Giving it arms of its own keeps the trials' pairs apart."
*/
select * replace (split_part(dataset, '/', 1) || '/' || arm as arm, split_part(dataset, '/', 1) || '/' || rival as rival)
from {{ ref('_board_differences') }}
