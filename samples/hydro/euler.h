// The Euler equations of an ideal gas along one axis: MUSCL-Hancock with the HLL flux, as in
// Toro's "Riemann Solvers and Numerical Methods for Fluid Dynamics". It is plain C, which kernels
// call.
#ifndef EULER_H
#define EULER_H

#include <math.h>
#include <stdbool.h>

static const double adiabatic = 1.4;

// u is the velocity along the axis, and v across it. For a whole grid they are along x and y.
typedef struct {
    double density, u, v, pressure;
} gas;

// What is conserved: in a cell, or flowing through a face.
typedef struct {
    double mass, u, v, energy;
} amounts;

static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline double sound_speed(gas g)
{
    return sqrt(adiabatic * g.pressure / g.density);
}

static inline double signal_speed(gas g)
{
    return greater(fabs(g.u), fabs(g.v)) + sound_speed(g);
}

static inline double energy_of(gas g)
{
    return g.pressure * (1 / (adiabatic - 1)) + 0.5 * g.density * (g.u * g.u + g.v * g.v);
}

// The monotonised central limiter.
static inline double slope(double before, double here, double after)
{
    double left = 2 * (here - before), right = 2 * (after - here), middle = 0.5 * (after - before);
    return greater(0, lesser(lesser(left, right), middle)) +
           lesser(0, greater(greater(left, right), middle));
}

// The gas at one face of a cell, half a step on. side is -0.5 or 0.5, and pace is dt / dx.
static inline gas at_face(gas before, gas g, gas after, double side, double pace)
{
    gas d = {slope(before.density, g.density, after.density), slope(before.u, g.u, after.u),
             slope(before.v, g.v, after.v), slope(before.pressure, g.pressure, after.pressure)};
    double half = 0.5 * pace, reach = side - half * g.u;
    gas face = {g.density + reach * d.density - half * g.density * d.u,
                g.u + reach * d.u - half * d.pressure / g.density, g.v + reach * d.v,
                g.pressure + reach * d.pressure - half * adiabatic * g.pressure * d.u};
    bool physical = lesser(face.density, face.pressure) > 0;
    return (gas){physical ? face.density : g.density, physical ? face.u : g.u,
                 physical ? face.v : g.v, physical ? face.pressure : g.pressure};
}

// The flux as seen from a wave that moves at this speed.
static inline amounts flux_past(gas g, double wave)
{
    double mass = g.density * (g.u - wave);
    return (amounts){mass, mass * g.u + g.pressure, mass * g.v,
                     energy_of(g) * (g.u - wave) + g.pressure * g.u};
}

// HLLC would keep contacts sharper, but dents a strong shock where it runs along the grid.
static inline amounts hll(gas l, gas r)
{
    double sound_l = sound_speed(l), sound_r = sound_speed(r);
    double wave_l = lesser(lesser(l.u - sound_l, r.u - sound_r), 0);
    double wave_r = greater(greater(l.u + sound_l, r.u + sound_r), 0);
    amounts a = flux_past(l, wave_l), b = flux_past(r, wave_r);
    double of_b = wave_l / (wave_l - wave_r), of_a = 1 - of_b;
    return (amounts){of_a * a.mass + of_b * b.mass, of_a * a.u + of_b * b.u,
                     of_a * a.v + of_b * b.v, of_a * a.energy + of_b * b.energy};
}

// Through the face between b and c.
static inline amounts flux(gas a, gas b, gas c, gas d, double pace)
{
    return hll(at_face(a, b, c, 0.5, pace), at_face(b, c, d, -0.5, pace));
}

static inline gas advanced(gas g, amounts in, amounts out, double pace)
{
    double mass = g.density + pace * (in.mass - out.mass), volume = 1 / mass;
    double u = (g.density * g.u + pace * (in.u - out.u)) * volume;
    double v = (g.density * g.v + pace * (in.v - out.v)) * volume;
    double energy = energy_of(g) + pace * (in.energy - out.energy);
    return (gas){mass, u, v, (adiabatic - 1) * (energy - 0.5 * mass * (u * u + v * v))};
}

#endif
