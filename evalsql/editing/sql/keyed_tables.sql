-- The tables that speak of an arm or a series.
select table_name, max(column_name)
from duckdb_columns()
where column_name in ('arm', 'series_key') and table_name <> '_ledger'
group by table_name
