update _series
set text_bytes = measured.text_bytes
from (
    select series_key, sum({text_bytes}) as text_bytes
    from {rows}
    group by series_key
) as measured
where _series.series_key = measured.series_key
