/*
help = "The thresholds of the comparisons that were not refused, so that a page holds no case of the others."
materialize = true
*/
select * from {{ ref('_thresholds') }}
where comparison not in (select comparison from {{ ref('_problems', by=resolved.weigh_by) }} where not waived)
