// Velocity Verlet for softened gravity, with AVX-512's estimate of 1/sqrt and two Newton steps.
// Each array holds all x, then all y, then all z.
#include <immintrin.h>
#include <string.h>

static void accelerate(long n, const double *m, const double *q, double *a, double softening) {
    const __m512d half = _mm512_set1_pd(0.5), one = _mm512_set1_pd(1);
    memset(a, 0, 3 * n * sizeof *a);
    for (long i = 0; i < n; i++) {
        __m512d own[3] = {0}, apart[3];
        for (long j = i + 1; j < n; j += 8) {
            const __mmask8 used = n - j < 8 ? (1 << (n - j)) - 1 : 255;
            __m512d squared = _mm512_set1_pd(softening * softening);
            for (int k = 0; k < 3; k++) {
                apart[k] = _mm512_maskz_loadu_pd(used, q + k * n + j) - _mm512_set1_pd(q[k * n + i]);
                squared += apart[k] * apart[k];
            }
            __m512d inverse = _mm512_rsqrt14_pd(squared);
            for (int step = 0; step < 2; step++)
                inverse += half * inverse * (one - squared * inverse * inverse);
            const __m512d cubed = inverse * inverse * inverse;
            const __m512d pull = cubed * _mm512_maskz_loadu_pd(used, m + j), back = cubed * m[i];
            for (int k = 0; k < 3; k++) {
                double *other = a + k * n + j;
                own[k] += pull * apart[k];
                _mm512_mask_storeu_pd(other, used, _mm512_maskz_loadu_pd(used, other) - back * apart[k]);
            }
        }
        for (int k = 0; k < 3; k++) a[k * n + i] += _mm512_reduce_add_pd(own[k]);
    }
}

void verlet(long n, long steps, double h, double softening, const double *m, double *q, double *v, double *a) {
    accelerate(n, m, q, a, softening);
    while (steps--) {
        for (long i = 0; i < 3 * n; i++) {
            v[i] += h / 2 * a[i];
            q[i] += h * v[i];
        }
        accelerate(n, m, q, a, softening);
        for (long i = 0; i < 3 * n; i++) v[i] += h / 2 * a[i];
    }
}
