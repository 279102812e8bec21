-- All that one pass can say about normalised rows. The sums and counts add up across groups.
select
    {keys},
    count(*) as row_count,
    count(*) - count(score) as unscored,
    count(*) filter (where _is_bad) as bad_rows,
    {fingerprint},
    coalesce(max(abs(score)), 0) as largest,
    count(input_digest) as inputs,
    count(output) as outputs,
    count(expected) as expected_answers,
    count(*) filter (where score <> 0 and score <> 1) as graded,
    count(tokens_in) as tokens_in,
    count(tokens_out) as tokens_out,
    count(latency_ms) as latency_ms,
    count(cost) as cost,
    min(_row) as first_row,
    max(_row) as last_row
from {rows}
group by {keys}
order by first_row, {keys}
