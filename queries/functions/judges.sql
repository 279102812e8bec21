-- A judge's scores against people's labels.

-- Cohen's kappa of two binary raters, from the cases that both pass, that only one or the other does, and that neither does.
create macro kappa(both_pass, only_one, only_other, neither) as 2e0 * (both_pass * neither - only_one * only_other)
    / nullif((both_pass + only_one) * (only_one + neither) + (both_pass + only_other) * (only_other + neither), 0);

-- For each `quantity` of a table with `judge` on every row and `human` on a random sample: the mean that people would give
-- all rows (PPI++, Angelopoulos 2023), and the judge's `bias`. Errors allow for one more label that is off by `span`.
create macro prediction_powered(marks, span := 1) as table
with moments as (
    select
        quantity, count(human) as labelled, count(*) - count(human) as unlabelled,
        favg(human) as human_mean, favg(judge) as judge_mean, favg(judge - human) as bias,
        favg(judge) filter (where human is not null) as labelled_mean, favg(judge) filter (where human is null) as unlabelled_mean,
        -- In a fixed order, these give the same last digits each time.
        var_samp(human order by human) filter (where human is not null) as human_variance, var_samp(judge order by judge) as judge_variance,
        covar_samp(human, judge order by human, judge) filter (where human is not null) as covariance,
        var_samp(judge order by judge) filter (where human is not null) as labelled_variance,
        var_samp(judge order by judge) filter (where human is null) as unlabelled_variance
    from query_table(marks)
    group by quantity
),
weighed as (
    select *, if(unlabelled < 2 or judge_variance < 1e-24, 0, least(1, greatest(0,
        covariance / ((1 + labelled / unlabelled) * greatest(labelled_variance, judge_variance))))) as weight
    from moments
)
select
    quantity, labelled, unlabelled, human_mean, judge_mean, covariance, weight,
    human_mean + if(weight = 0, 0, weight * (unlabelled_mean - labelled_mean)) as estimate,
    sqrt(((labelled - 1) * (human_variance - 2 * weight * covariance + weight ^ 2 * labelled_variance) + span ^ 2) / (labelled * (labelled - 2))
        + if(weight = 0, 0, weight ^ 2 * unlabelled_variance / unlabelled)) as se,
    labelled - 2 as df, bias,
    sqrt(((labelled - 1) * (human_variance - 2 * covariance + labelled_variance) + span ^ 2) / (labelled * (labelled - 1))) as bias_se,
    -- In a random sample, the judge scores the labelled rows as it does the rest.
    (labelled_mean - unlabelled_mean) / sqrt(greatest(judge_variance, 1e-18) * (1 / labelled + 1 / unlabelled)) as sample_z
from weighed;
