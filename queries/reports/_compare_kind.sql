/*
help = "Which compare report these arms get: an overview of several metrics, or the whole reading of one."
accepts = "overview"
*/
select if(count(*) > 1, 'overview', '_compare_sections') as query from {{ ref('_shared') }}
union all
select 'usage' from {{ ref('_shared') }}
having count(*) > 1 and exists (from _series where arm in ({{ baseline }}, {{ candidate }}) and len(usage) > 0)
union all
select 'harness_totals' where exists (from _totals where arm in ({{ baseline }}, {{ candidate }}))
