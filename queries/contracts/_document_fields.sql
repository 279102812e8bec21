/*
help = "Stands in for `_contract_fields` when the two sides are metric documents."

[params]
_fields = { type = "text", required = false }
*/
select unnest(from_json({{ _fields }}, '[{"side": "varchar", "field": "varchar", "value": "varchar", "doubt": "varchar"}]'), recursive := true)
