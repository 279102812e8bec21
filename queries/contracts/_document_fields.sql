/*
help = "Stands in for `_contract_fields` when the two sides are metric documents."

[params]
fields = { required = false, help = "Both documents' fields, as JSON." }
*/
select 1 as comparison, false as is_overridden, unnest(from_json({{ fields }}, '[{"side": "varchar", "field": "varchar", "value": "varchar", "doubt": "varchar"}]'), recursive := true)
