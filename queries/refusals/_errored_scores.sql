/*
help = "How many rows have both an error and a score. This scan runs only on the way to a refusal or a note."
*/
select count(*) as errored from {{ ref('_repeats') }} where error is not null and score is not null and {{ resolved.text('errors') }} <> 'scored'
