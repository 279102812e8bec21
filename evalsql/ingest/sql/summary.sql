-- All that one pass can say about normalised rows. The sums and counts add up across groups.
select
    {keys},
    count(*) as row_count,
    count(*) - count(score) as unscored,
    count(*) filter (where _is_bad) as bad_rows,
    coalesce(max(abs(score)), 0) as largest,
    count(*) filter (where score <> 0 and score <> 1) as graded,
    count(*) filter (where repeat <> 0) as later_repeats,
    min(_row) as first_row,
    max(_row) as last_row,
    {fingerprint},
    {watched}
from {rows}
group by {keys}
order by first_row, {keys}
