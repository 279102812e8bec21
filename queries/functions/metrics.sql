-- What a metric's name, unit and range say.

-- Which way is better by a metric's name, given patterns for its words. Null unless it is `plain`, not `unclear`, and of one kind.
create macro direction_by_name(metric, higher, lower, plain, unclear) as [case when regexp_matches(_name, unclear) or not regexp_matches(_name, plain)
    or regexp_matches(_name, higher) = regexp_matches(_name, lower) then null when regexp_matches(_name, lower) then 'lower' else 'higher' end
    for _name in [lower(metric || chr(10) || regexp_replace(metric, '([a-z])([A-Z])', '\1 \2', 'g'))]][1];

-- How deltas are shown: in points for a `fraction` or `percent`, else in the metric's `own` unit. That includes scores that are all under 0.0001.
create macro scale_of(metric, unit, lowest, highest) as case when unit = 'percent' then 'percent'
    when unit <> 'fraction' or is_expense(metric) or lowest < 0 or highest > 1 or (unit is null and highest > 0 and highest < 1e-4) then 'own' else 'fraction' end;

-- The widest delta that a scale allows, if it has ends.
create macro span_of(scale, highest) as case when scale = 'fraction' then 1e0 when scale = 'percent' and highest <= 100 then 1e2 end;

-- An interval, cut to what is possible. A null end cuts nothing.
create macro clipped(ci, low, high) as [if(_ci.low is null, null, {low: greatest(_ci.low, low), high: least(_ci.high, high)}) for _ci in [ci]][1];

-- Whether some score lies outside a range, by more than rounding.
create macro is_outside(lowest, highest, low, high) as
    lowest < low - tolerance(greatest(abs(lowest), 1e0)) or highest > high + tolerance(greatest(abs(highest), 1e0));

-- Whether the only negative value among grades that pass 1 is one that commonly stands for no score.
create macro has_placeholder(lowest, highest_negative, highest) as
    lowest = highest_negative and lowest in (-1, -9, -99, -100, -999, -9999) and highest > 1;

-- The refusal of such a value.
create macro _placeholder_problem(value) as format('{:g} is the only score below zero, and looks like a placeholder for no score', value);

-- What to do about it.
create macro _placeholder_remedy(value, highest) as format('If it is, pass --unscored {0:g}; if it is a score, declare a range such as '
    || '--range {0:g},{1:g}. Either can go under [metrics.NAME] in evalsql.toml', value, highest);

-- A typed delta as an `amount` in each metric's unit, or a `refusal`. `unit` is pt, % or bare. A bare number is refused if it fits no row of its `family`.
create macro typed_delta(scores, number, unit, flag, family := null) as table
select
    *,
    case unit
        when '%' then number / 100 * nullif(abs(baseline_score), 0)
        when 'pt' then case
            when scale = 'percent' then number
            when scale = 'fraction' or (size <= 1 and coalesce(span <= 2, true) and not is_expense(metric)) then number / 100
            -- Undeclared scores that reach past 10 and stop at 100.
            when span is null and size > 1 and largest > 10 and largest <= 100 and not is_expense(metric) then number
        end
        else number
    end as amount,
    case
        when amount is null and unit = '%' then format('{} cannot be a share of the baseline''s {}, which is 0. Give a plain number.', flag, metric)
        when amount is null then format(
            '{} is not a fraction or a percentage, so it has no points. Give {} a plain number in its unit, or a share of the baseline such as 10%.', metric, flag)
        when unit = 'pt' and abs(amount) > span then format('{} {:g}pt is beyond what {} can change by.', flag, number, metric)
        when unit = 'bare' and bool_and(coalesce(number <= -span or number > span, false)) over (partition by family) then format(
            '{0} {1:g} is beyond what {2} can change by, which is {3:g}. For points write {0} {1:g}pt, and for a share of the baseline {0} {1:g}%.',
            flag, number, metric, span)
    end as refusal
from query_table(scores);

-- A number, or null if it is infinite or not a number.
create macro finite(value) as [if(isfinite(_value), _value, null) for _value in [value::double]][1];

-- Whether a label names the positive class. With no `positive`, that is 1, true or yes, and a label that is neither those nor their opposites gives null.
create macro is_positive(label, positive) as case
    when positive is not null then nullif(lower(trim(label)), '') = lower(trim(positive))
        or coalesce(try_cast(label as double) = try_cast(positive as double), false)
    when lower(trim(label)) in ('true', 'yes', 'positive') or try_cast(label as double) = 1 then true
    when lower(trim(label)) in ('false', 'no', 'negative') or try_cast(label as double) = 0 then false
end;

-- Too small a part to move the whole, and too far a fall to be chance: three quarters of the range, or half with p under 0.001.
create macro _has_collapsed(improved, worsened, loss, width) as case when worsened >= 5 and worsened > improved and loss > 0 and loss >= width / 2 - tolerance(width)
    then loss >= 0.75 * width - tolerance(width) or sign_test(improved, worsened) < 0.001 else false end;
