/* The semantic network's matrix product. Inputs are bytes below 128 and weights are signed bytes.
 * Sums are taken modulo 2^16, so their order does not matter and every instruction set agrees. */
#include <stdint.h>
#include <string.h>

#define MOST_INPUTS 1024

#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>
#define AVX2 __attribute__((target("avx2")))
#define LOAD(address) _mm256_loadu_si256((const __m256i *)(address))

/* Four rows by sixteen outputs at a time, with two partial sums for each. */
AVX2 __attribute__((noinline)) static void
dense_avx2(const uint8_t *in, int64_t stride, int rows, int inputs, const int8_t *weights,
           const int16_t *biases, int64_t outputs, int16_t *out) {
    for (int64_t o = 0; o < outputs; o += 16)
        for (int64_t r = 0; r < rows; r += 4) {
            const int8_t *w = weights + o * inputs;
            const uint8_t *x = in + r * stride, *end = x + inputs;
            __m256i sums[4][2];
            for (int i = 0; i < 4; i++) sums[i][0] = sums[i][1] = _mm256_setzero_si256();
#pragma GCC unroll 2
            for (; x < end; w += 64, x += 4) {
                __m256i first = LOAD(w), second = LOAD(w + 32);
#pragma GCC unroll 4
                for (int i = 0; i < 4; i++) {
                    int32_t four;
                    memcpy(&four, x + i * stride, 4);
                    __m256i all = _mm256_set1_epi32(four);
                    sums[i][0] = _mm256_add_epi16(sums[i][0], _mm256_maddubs_epi16(all, first));
                    sums[i][1] = _mm256_add_epi16(sums[i][1], _mm256_maddubs_epi16(all, second));
                    /* Without this, GCC copies every sum between registers at each step. */
                    __asm__("" : "+x"(sums[i][0]), "+x"(sums[i][1]));
                }
            }
            __m256i bias = biases ? LOAD(biases + o) : _mm256_setzero_si256();
            for (int i = 0; i < 4; i++)
                _mm256_storeu_si256(
                    (__m256i *)(out + (r + i) * outputs + o),
                    _mm256_add_epi16(_mm256_hadd_epi16(sums[i][0], sums[i][1]), bias));
        }
}

/* As a return type, this compiles a function and all that it calls for AVX2. */
#define WIDE_VOID AVX2 __attribute__((flatten)) void
#define has_avx2() (__builtin_cpu_supports("avx2") != 0)
#else
#define WIDE_VOID void
#define has_avx2() 0
#endif

/* Copy rows of weights into the form that `dense` reads, which needs up to two bytes for each.
 * For AVX2 that is [16 outputs][4 inputs][output][input], with the outputs in the order that the
 * last horizontal addition undoes. Otherwise it is [output][input] in 16 bits, whose inner loop
 * compilers turn into the vector code of any processor. */
static inline void lay_out(int wide, const int8_t *rows, int64_t stride, int outputs, int inputs,
                           void *__restrict weights) {
    for (int64_t o = 0; o < outputs; o++, rows += stride) {
        if (wide) {
            int64_t slot = (o & 3) | (o & 8) >> 1 | (o & 4) << 1;
            int8_t *to = (int8_t *)weights + (o & ~15) * inputs + 4 * slot;
            for (int64_t k = 0; k < inputs; k += 4) memcpy(to + 16 * k, rows + k, 4);
        } else {
            for (int64_t k = 0; k < inputs; k++) ((int16_t *)weights)[o * inputs + k] = rows[k];
        }
    }
}

/* out = in x weights + biases, if any. Inputs come in fours and outputs in sixteens, and both `in`
 * and `out` have room for three more rows. */
static inline void dense(int wide, const uint8_t *in, int64_t stride, int rows, int inputs,
                         const void *weights, const int16_t *biases, int64_t outputs,
                         int16_t *out) {
#ifdef AVX2
    if (wide) {
        dense_avx2(in, stride, rows, inputs, (const int8_t *)weights, biases, outputs, out);
        return;
    }
#endif
    int16_t x[MOST_INPUTS], y[MOST_INPUTS];
    for (int r = 0; r < rows; r += 2, in += 2 * stride, out += 2 * outputs) {
        for (int64_t k = 0; k < inputs; k++) x[k] = in[k], y[k] = in[stride + k];
        for (int64_t o = 0; o < outputs; o += 4) {
            const int16_t *a = (const int16_t *)weights + o * inputs, *b = a + inputs,
                          *c = b + inputs, *d = c + inputs;
            int32_t s0 = 0, s1 = 0, s2 = 0, s3 = 0, t0 = 0, t1 = 0, t2 = 0, t3 = 0;
            for (int64_t k = 0; k < inputs; k++) {
                s0 += x[k] * a[k], s1 += x[k] * b[k], s2 += x[k] * c[k], s3 += x[k] * d[k];
                t0 += y[k] * a[k], t1 += y[k] * b[k], t2 += y[k] * c[k], t3 += y[k] * d[k];
            }
            int32_t sums[2][4] = {{s0, s1, s2, s3}, {t0, t1, t2, t3}};
            for (int i = 0; i < 4; i++) {
                int16_t bias = biases ? biases[o + i] : 0;
                out[o + i] = (int16_t)(sums[0][i] + bias);
                out[outputs + o + i] = (int16_t)(sums[1][i] + bias);
            }
        }
    }
}
