-- All that one pass can say about normalised rows. The sums and counts add up across groups.
-- A count with `filter` costs more than one with `case`.
select
    {keys},
    count(*) as row_count,
    count(*) - count(score) as unscored,
    count(case when _is_bad then 1 end) as bad_rows,
    coalesce(max(abs(score)), 0) as largest,
    count(case when score <> 0 and score <> 1 then 1 end) as graded,
    min(_row) as first_row,
    max(_row) as last_row,
    coalesce(sum({width}), 0) as text_bytes,
    coalesce(max({width}), 0) as widest,
    {fingerprint},
    {watched}
from {rows}
group by {keys}
order by first_row, {keys}
