/* The arithmetic of the annotator's networks: sum some rows, apply a leaky rectifier,
 * multiply by a matrix. Inference is in integers, so every instruction set gives the same answer. */
#include <stdint.h>

#define WIDTH 128

#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>
#define WIDE __attribute__((target("avx2")))
#define HAS_AVX2() __builtin_cpu_supports("avx2")
#endif

#ifdef __GNUC__
#define prefetch(address) __builtin_prefetch(address)
#else
#define prefetch(address) ((void)0)
#endif

#ifdef WIDE
WIDE static void sum_rows_avx2(const int8_t *table, const int32_t *rows, int count, int16_t *out) {
    __m256i sums[WIDTH / 16] = {0};
    for (int r = 0; r < count; r++) {
        const __m128i *row = (const __m128i *)(table + (int64_t)rows[r] * WIDTH);
        for (int i = 0; i < WIDTH / 16; i++)
            sums[i] = _mm256_add_epi16(sums[i], _mm256_cvtepi8_epi16(_mm_loadu_si128(row + i)));
    }
    for (int i = 0; i < WIDTH / 16; i++)
        _mm256_storeu_si256((__m256i *)out + i,
                            _mm256_max_epi16(sums[i], _mm256_srai_epi16(sums[i], 3)));
}

WIDE static void project_avx2(const int16_t *matrix, const int16_t *in, int count, int32_t *out) {
    for (int r = 0; r < count; r += 4) {
        __m256i sums[4] = {0};
        for (int i = 0; i < WIDTH / 16; i++) {
            __m256i x = _mm256_loadu_si256((const __m256i *)in + i);
            for (int j = 0; j < 4; j++) {
                __m256i w = _mm256_loadu_si256((const __m256i *)(matrix + (r + j) * WIDTH) + i);
                sums[j] = _mm256_add_epi32(sums[j], _mm256_madd_epi16(x, w));
            }
        }
        __m256i halves = _mm256_hadd_epi32(_mm256_hadd_epi32(sums[0], sums[1]),
                                           _mm256_hadd_epi32(sums[2], sums[3]));
        _mm_storeu_si128((__m128i *)(out + r), _mm_add_epi32(_mm256_castsi256_si128(halves),
                                                             _mm256_extracti128_si256(halves, 1)));
    }
}
#endif

static inline int has_wide_vectors(void) {
#ifdef WIDE
    return HAS_AVX2() != 0;
#else
    return 0;
#endif
}

static inline void sum_rows(int wide, const int8_t *table, const int32_t *rows, int count,
                            int16_t *out) {
#ifdef WIDE
    if (wide) { sum_rows_avx2(table, rows, count, out); return; }
#endif
    int16_t sums[WIDTH] = {0};
    for (int r = 0; r < count; r++)
        for (int i = 0; i < WIDTH; i++) sums[i] += table[(int64_t)rows[r] * WIDTH + i];
    for (int i = 0; i < WIDTH; i++) out[i] = sums[i] > 0 ? sums[i] : sums[i] >> 3;
}

/* Both `matrix` and `out` have room for three rows beyond `count`. */
static inline void project(int wide, const int16_t *matrix, const int16_t *in, int count,
                           int32_t *out) {
#ifdef WIDE
    if (wide) { project_avx2(matrix, in, count, out); return; }
#endif
    for (int r = 0; r < count; r++) {
        int32_t sum = 0;
        for (int i = 0; i < WIDTH; i++) sum += matrix[r * WIDTH + i] * in[i];
        out[r] = sum;
    }
}

/* Training is in floats. The lanes of `dot` fix the order of summation. */
static inline void add_scaled(float *__restrict to, const float *__restrict from, float scale) {
    for (int i = 0; i < WIDTH; i++) to[i] += scale * from[i];
}

static inline float dot(const float *a, const float *b) {
    float lanes[16] = {0};
    for (int i = 0; i < WIDTH; i += 16)
#pragma GCC unroll 1
        for (int j = 0; j < 16; j++) lanes[j] += a[i + j] * b[i + j];
    for (int j = 0; j < 4; j++) lanes[j] += lanes[j + 4] + (lanes[j + 8] + lanes[j + 12]);
    return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
}
