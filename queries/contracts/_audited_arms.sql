/*
help = "The sides of an audit, each to be read alone."

[params]
arm = { required = false, help = "Only this arm." }
*/
select * from {{ ref('_audited') }} where arm = coalesce({{ arm }}, arm)
