/*
help = "Refuses to guess among several datasets or metrics."
*/
select 'The arms share more than one dataset or metric.' as refusal from {{ ref('_shared') }} offset 1
