/*
help = "Each dataset and metric that both arms have."

[params]
baseline = { help = "The arm to compare against." }
candidate = { help = "The arm being judged. Every delta is candidate minus baseline." }
*/
select baseline.arm as baseline, candidate.arm as candidate, dataset, metric
from {{ ref('_measures') }} as baseline
join {{ ref('_measures') }} as candidate using (dataset, metric)
where baseline.arm = {{ baseline }} and candidate.arm = {{ candidate }}
