-- When two numbers measure the same thing.

-- Whether two values of a contract field differ. Only quantities compare as numbers: as a version, 1.10 is not 1.1.
create macro contract_differs(field, one, other) as case
    when field = 'schema_version' then regexp_replace(one, '(\.0)+$', '') <> regexp_replace(other, '(\.0)+$', '')
    when field = 'rows' or starts_with(field, 'control.')
        then coalesce(try_cast(one as double) <> try_cast(other as double), one <> other)
    else one <> other
end;

-- A value in a control column, with 0.5 and 0.50 spelled alike.
create macro one_spelling(value) as
    if(regexp_full_match(value, '-?\d+\.\d+'), regexp_replace(value, '\.?0+$', ''), nullif(value, ''));

-- Whether `audit` works a boundary out from the results, where others are declared.
create macro is_derived_field(field) as
    split_part(field, '.', 1) in ('name', 'population', 'rows', 'expected', 'metric', 'metrics', 'value');

-- Whether a contract field says how a metric is computed, so that the flag of that name can override it.
create macro is_defining_field(field) as
    field in ('direction', 'range', 'unscored', 'errors', 'aggregate', 'formula', 'controls', 'reduce', 'cluster');

-- Whether --ignore-contract means this field. For control.TASK.grader, it may give that, grader, control.grader or TASK.
create macro names_field(named, field) as not is_derived_field(field) and (
    named = field
    or (starts_with(field, 'control.') and contains(field[8:] || '.', '.' || regexp_replace(named, '^control\.', '') || '.'))
);

-- Whether a metric is tokens, latency or cost, of which less is better.
create macro is_expense(metric) as metric in ('tokens_in', 'tokens_out', 'latency_ms', 'cost');

-- The least mean that looks like a fraction beside this one as a percentage.
create macro _least_fraction(percentage) as percentage / 300;

-- Whether one mean looks like a fraction, and the other like the same kind of score as a percentage.
create macro scales_look_mixed(fraction, percentage) as fraction between _least_fraction(percentage) and percentage / 30;

-- For each comparison, the `problem` if one of its rows (name, mean, highest) looks like fractions and another `among` the same like percentages.
create macro mixed_scales(sides) as table
select
    percentages.comparison,
    min(format('{} looks like fractions (mean {:.3g}) and {} like percentages (mean {:.3g})',
        fractions.name, fractions.mean, percentages.name, percentages.mean)) as problem
from (from query_table(sides) where highest > 1 and highest <= 100) as percentages
-- Only the least fraction that could do is tried: pairing every slice with every other would be quadratic.
asof join (from query_table(sides) where highest <= 1) as fractions
    on percentages.comparison = fractions.comparison and percentages.among = fractions.among
    and _least_fraction(percentages.mean) <= fractions.mean
where scales_look_mixed(fractions.mean, percentages.mean)
group by percentages.comparison;
