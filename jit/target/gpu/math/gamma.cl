/* libclc's tgamma is exp(lgamma(x)), which loses a bit for every doubling of the logarithm. */

/* For x > 0, two factors of gamma(x), so that a quotient by it can outlast its overflow. */
static double2 gamma_factors(double x)
{
    /* Stirling's series needs y >= 10; gamma(x) = gamma(x + n) / (x (x + 1) ... (x + n - 1)). */
    double product = 1;
    double n = 0;
    for (; x + n < 10; n++)
        product = n == 0 ? x : fma(product, x, product * n);
    double y = x + n;
    double lost = x - (y - n);

    double w = 1 / (y * y);
    double series = fma(w, -3617.0 / 122400, 1.0 / 156);
    series = fma(w, series, -691.0 / 360360);
    series = fma(w, series, 1.0 / 1188);
    series = fma(w, series, -1.0 / 1680);
    series = fma(w, series, 1.0 / 1260);
    series = fma(w, series, -1.0 / 360);
    series = fma(w, series, 1.0 / 12) / y;
    series = fma(lost, 2.3, series); /* the slope of log gamma between 10 and 11 */

    double root = pow(y, y / 2 - 0.25);
    return (double2)(root * exp(-y) * (exp(series) * 2.5066282746310005) / product, root);
}

DOUBLE(tgamma, double x)
{
    if (!(fabs(x) > 0x1p-54))
        return 1 / x;
    if (x < 0 && x == floor(x))
        return NAN;
    double2 factors = gamma_factors(fmin(fabs(x), 200));
    double result = x > 0 ? factors.x * factors.y : -M_PI / (x * sinpi(x) * factors.x) / factors.y;
    return x == floor(x) && x < 19 ? rint(result) : result; /* factorials come out exact */
}

FLOAT(tgamma, float x)
{
    return math_tgamma(x);
}

/* libclc takes a tiny negative x for a pole, and gives -infinity for -infinity. */
DOUBLE(lgamma, double x)
{
    return fabs(x) < 0x1p-54 ? -log(fabs(x)) : lgamma(isinf(x) ? fabs(x) : x);
}

FLOAT(lgamma, float x)
{
    return fabs(x) < 0x1p-25f ? -math_logf(fabs(x)) : lgamma(isinf(x) ? fabs(x) : x);
}
