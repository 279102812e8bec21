/*
help = "An empty list, for a step whose comparisons are not needed."
*/
select '' as baseline, '' as candidate, '' as dataset, '' as metric, true as must_be_sound where false
