update _series
set text_bytes = measured.text_bytes
from (
    select series_key, sum(
        coalesce(strlen(input), 0) + coalesce(strlen(input_digest), 0) + coalesce(strlen(expected), 0)
        + coalesce(strlen(output), 0) + coalesce(strlen(error), 0) + coalesce(strlen(meta), 0)
    ) as text_bytes
    from {rows}
    group by series_key
) as measured
where _series.series_key = measured.series_key
