/*
help = "Stands in for `_read_cases` before a variant is logged."

[params]
ids = { type = "list", help = "The ids given as motivated_by." }
dev = { help = "The dev set." }
holdout = { help = "The holdout." }
*/
select '' as campaign, 0 as entry, unnest({{ ids }}) as case_id, {{ dev }} as dev_dataset, {{ holdout }} as holdout_dataset
