// The double pendulum as a careful person would reduce and write it. p = {m1, m2, l1, l2, g}.
#include <math.h>

// The vector library has no combined sine and cosine, which the compiler would make of the pair.
#ifdef VECTOR
#define COS(x) sin((x) + 1.5707963267948966)
#else
#define COS(x) cos(x)
#endif

typedef struct { double a, b, u, v; } State;

static inline __attribute__((always_inline)) State slope(State y, const double *p) {
    const double m1 = p[0], m2 = p[1], l1 = p[2], l2 = p[3], g = p[4];
    const double s = sin(y.a - y.b), c = COS(y.a - y.b);
    const double first = -m2 * l2 * y.v * y.v * s - (m1 + m2) * g * sin(y.a);
    const double second = l1 * y.u * y.u * s - g * sin(y.b);
    const double inverse = 1 / (m1 + m2 * s * s);
    return (State){y.u, y.v, (first - m2 * c * second) * inverse * (1 / l1),
                   ((m1 + m2) * second - c * first) * inverse * (1 / l2)};
}

static inline State moved(State y, double h, State k) {
    return (State){y.a + h * k.a, y.b + h * k.b, y.u + h * k.u, y.v + h * k.v};
}

static inline __attribute__((always_inline)) State step(State y, double h, const double *p) {
    const State k1 = slope(y, p), k2 = slope(moved(y, h / 2, k1), p);
    const State k3 = slope(moved(y, h / 2, k2), p), k4 = slope(moved(y, h, k3), p);
    return moved(y, h / 6, moved(moved(k1, 1, k4), 2, moved(k2, 1, k3)));
}

void one(State *y, double h, long steps, const double *p) {
    State now = *y;
    for (long k = 0; k < steps; k++) now = step(now, h, p);
    *y = now;
}

// y has a row for each state. Blocks of members stay in the first-level cache.
void many(double *restrict y, long count, double h, long steps, const double *restrict p) {
    for (long first = 0; first < count; first += 256) {
        for (long k = 0; k < steps; k++) {
#pragma GCC ivdep
            for (long m = first; m < first + 256; m++) {
                const State s = step((State){y[m], y[count + m], y[2 * count + m], y[3 * count + m]}, h, p);
                y[m] = s.a, y[count + m] = s.b, y[2 * count + m] = s.u, y[3 * count + m] = s.v;
            }
        }
    }
}
