/*
help = "Which compare report these arms get: an overview of several metrics, or the whole reading of one."
*/
select if(count(*) > 1, '_overview_sections', '_compare_sections') as query from {{ ref('_shared') }}
