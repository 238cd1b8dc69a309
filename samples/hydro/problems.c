#include "problems.h"

#include <stdio.h>

static double centre_of(int index, int cells)
{
    return (index + 0.5) / cells;
}

static bool report(const char *what, double value, double limit)
{
    printf("  %-44s %9.2e  (limit %.1e)\n", what, value, limit);
    return value <= limit;
}

static bool no_theory(const char *why)
{
    printf("  the shock %s, so there is no exact solution to compare with\n", why);
    return true;
}

bool check_conservation(const problem *p, const gas *all, int cells)
{
    long double mass = 0, energy = 0, first_mass = 0, first_energy = 0;
    for (int i = 0; i < cells * cells; i++) {
        gas first = p->initial(i % cells, i / cells, cells);
        first_mass += first.density;
        first_energy += energy_of(first);
        mass += all[i].density;
        energy += energy_of(all[i]);
    }
    return report("change in mass and energy",
                  (double)(fabsl(mass / first_mass - 1) + fabsl(energy / first_energy - 1)), 1e-10);
}

// ---- Sod's shock tube, along y so that its waves cross from rank to rank

static const gas dense = {1, 0, 0, 1}, thin = {0.125, 0, 0, 0.1};

static gas sod_initial(int x, int y, int cells)
{
    (void)x;
    return y < cells / 2 ? dense : thin;
}

// The speeds that the gas gains in reaching this pressure, through the fan and through the shock.
static double speed_after_fan(double pressure)
{
    double power = (adiabatic - 1) / (2 * adiabatic);
    return 2 * sound_speed(dense) / (adiabatic - 1) * (1 - pow(pressure / dense.pressure, power));
}

static double speed_after_shock(double pressure)
{
    double sum = (adiabatic + 1) * pressure + (adiabatic - 1) * thin.pressure;
    return (pressure - thin.pressure) * sqrt(2 / (thin.density * sum));
}

typedef struct {
    double pressure, contact, shock; // between the fan and the shock, and two speeds
} waves;

static waves sod_waves(void)
{
    double low = thin.pressure, high = dense.pressure;
    for (int i = 0; i < 60; i++) {
        double middle = (low + high) / 2;
        *(speed_after_fan(middle) > speed_after_shock(middle) ? &low : &high) = middle;
    }
    double contact = speed_after_shock(low);
    return (waves){low, contact, (low - thin.pressure) / (thin.density * contact)};
}

// The exact density at a point that has moved from the middle at this speed.
static double sod_density(waves w, double speed)
{
    if (speed > w.shock)
        return thin.density;
    if (speed > w.contact)
        return thin.density * w.shock / (w.shock - w.contact);
    double sound = sound_speed(dense);
    double flow = fmin(fmax(2 * (sound + speed) / (adiabatic + 1), 0), w.contact);
    return dense.density * pow(1 - (adiabatic - 1) / 2 * flow / sound, 2 / (adiabatic - 1));
}

static bool sod_check(const gas *all, int cells, double time)
{
    waves w = sod_waves();
    if (w.shock * time > 0.5)
        return no_theory("has met a wall");
    double error = 0;
    for (int y = 0; y < cells; y++) {
        double exact = sod_density(w, centre_of(y - cells / 2, cells) / time);
        for (int x = 0; x < cells; x++)
            error += fabs(all[y * cells + x].density - exact);
    }
    // The contact smears slowly, so the error falls a little short of first order.
    return report("mean difference from the exact density", error / cells / cells,
                  0.45 / pow(cells, 0.85));
}

const problem sod = {"sod", 0.2, sod_initial, sod_check};

// ---- Sedov's blast wave: a unit of energy, let go in the middle of a cold gas

static double from_middle(int x, int y, int cells)
{
    return hypot(centre_of(x, cells) - 0.5, centre_of(y, cells) - 0.5);
}

static double charge_width(int cells)
{
    return fmax(0.02, 1.0 / cells);
}

static gas blast_initial(int x, int y, int cells)
{
    double width = charge_width(cells), r = from_middle(x, y, cells) / width;
    double energy = exp(-r * r) / (M_PI * width * width);
    return (gas){1, 0, 0, 1e-3 + (adiabatic - 1) * energy};
}

// In each quadrant, the shock is at the furthest cell that is half again as dense as it was.
static bool blast_check(const gas *all, int cells, double time)
{
    double sedov = 1.004 * sqrt(time), reach[4] = {0}, worst = 0;
    if (sedov > 0.5)
        return no_theory("has met a wall");
    if (sedov < 4 * charge_width(cells))
        return no_theory("is still near the charge");
    for (int y = 0; y < cells; y++)
        for (int x = 0; x < cells; x++) {
            double *furthest = &reach[(2 * x < cells) + 2 * (2 * y < cells)];
            if (all[y * cells + x].density > 1.5)
                *furthest = fmax(*furthest, from_middle(x, y, cells));
        }
    for (int i = 0; i < 4; i++)
        worst = fmax(worst, fabs(reach[i] - sedov));
    // The shock is a few cells thick, and the charge's size gives it a start.
    double slack = 2.0 / cells + 3 * pow(charge_width(cells), 2) / sedov;
    return report("distance of the shock from Sedov's radius", worst, slack);
}

const problem blast = {"blast", 0.16, blast_initial, blast_check};
