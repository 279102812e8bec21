-- Formulas of eval-set burn.

-- The band of a transfer ratio: healthy, refresh or burned. Rounding keeps 0.07 / 0.10 on the boundary where it belongs.
create macro transfer_band(ratio) as
    case when round(ratio, 9) > 0.7 then 'healthy' when round(ratio, 9) >= 0.3 then 'refresh' when ratio is not null then 'burned' end;

-- The expected maximum of this many standard normals: the integral of x k f(x) F(x)^(k - 1), good up to a billion.
create macro expected_maximum(count) as if(count = 1, 0, count * list_sum([
    _point[1] * pow(_point[2], count - 1)
    for _point in [[_x / 20 * normal_density(_x / 20) / 20, normal_cdf(_x / 20)] for _x in range(-170, 221)]
]));

-- The dev gain that a ratio takes. Below three standard errors the denominator may be noise, and the ratio could be anything.
create macro gain_required(dev_se) as 3 * dev_se;

-- Whether a dev gain is enough for a ratio. `tie` is the tolerance of its scores.
create macro gives_ratio(dev_gain, dev_se, tie) as gain_required(dev_se) - dev_gain <= tie and dev_gain > tie;

-- The standard error of a share of independent cases. At 0 or 1 it would be zero, so there it is Agresti and Coull's.
create macro share_error(share, cases) as
    if(share in (0, 1), sqrt(2e0 * (cases + 2e0) / pow(cases + 4e0, 3)), sqrt(share * (1 - share) / cases));
