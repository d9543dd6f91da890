/* The semantic network's arithmetic. It is in integers, so every instruction set gives the same
 * answer. Activations have 8 fractional bits and lie within LIMIT; weights have 10. */
#include <stdint.h>

#define ACTIVATION_LIMIT 2047
#define WEIGHT_BITS 10

#if defined(__GNUC__) && defined(__x86_64__)
#include <immintrin.h>
#define AVX2 __attribute__((target("avx2")))
#define LOAD(address) _mm256_loadu_si256((const __m256i *)(address))

/* Four rows by sixteen outputs at a time, which fills the registers. */
AVX2 __attribute__((noinline)) static void
dense_avx2(const int16_t *in, int rows, int inputs, const int16_t *weights, const int32_t *biases,
           int outputs, int16_t floor, int16_t *out) {
    const __m256i low = _mm256_set1_epi16(floor), high = _mm256_set1_epi16(ACTIVATION_LIMIT);
    for (int o = 0; o < outputs; o += 16)
        for (int r = 0; r < rows; r += 4) {
            const int16_t *w = weights + o * inputs, *x = in + r * inputs;
            __m256i sums[4][2];
            for (int i = 0; i < 4; i++)
                sums[i][0] = LOAD(biases + o), sums[i][1] = LOAD(biases + o + 8);
            for (int k = 0; k < inputs; k += 2, w += 32, x += 2) {
                __m256i first = LOAD(w), second = LOAD(w + 16);
#pragma GCC unroll 4
                for (int i = 0; i < 4; i++) {
                    int32_t two;
                    __builtin_memcpy(&two, x + i * inputs, 4);
                    __m256i both = _mm256_set1_epi32(two);
                    sums[i][0] = _mm256_add_epi32(sums[i][0], _mm256_madd_epi16(both, first));
                    sums[i][1] = _mm256_add_epi32(sums[i][1], _mm256_madd_epi16(both, second));
                    /* Without this, GCC copies every sum between registers at each step. */
                    __asm__("" : "+x"(sums[i][0]), "+x"(sums[i][1]));
                }
            }
            for (int i = 0; i < 4; i++) {
                __m256i packed = _mm256_packs_epi32(_mm256_srai_epi32(sums[i][0], WEIGHT_BITS),
                                                    _mm256_srai_epi32(sums[i][1], WEIGHT_BITS));
                packed = _mm256_permute4x64_epi64(packed, 0xD8);
                _mm256_storeu_si256((__m256i *)(out + (r + i) * outputs + o),
                                    _mm256_min_epi16(_mm256_max_epi16(packed, low), high));
            }
        }
}

AVX2 static inline __m256i products(const int16_t *x, const int16_t *y, int size) {
    __m256i sum = _mm256_setzero_si256();
    for (int k = 0; k < size; k += 16)
        sum = _mm256_add_epi32(sum, _mm256_madd_epi16(LOAD(x + k), LOAD(y + k)));
    return sum;
}

AVX2 static inline void dots_avx2(const int16_t *x, const int16_t *others, int stride, int rows,
                                  int size, int32_t *out) {
    for (int r = 0; r < rows; r += 4, others += 4 * stride) {
        __m256i halves = _mm256_hadd_epi32(
            _mm256_hadd_epi32(products(x, others, size), products(x, others + stride, size)),
            _mm256_hadd_epi32(products(x, others + 2 * stride, size),
                              products(x, others + 3 * stride, size)));
        __m128i sums = _mm_add_epi32(_mm256_castsi256_si128(halves),
                                     _mm256_extracti128_si256(halves, 1));
        _mm_storeu_si128((__m128i *)(out + r), _mm_srai_epi32(sums, 8));
    }
}
#endif

#ifdef AVX2
/* As a return type, this compiles a function and all that it calls for AVX2. */
#define WIDE_VOID AVX2 __attribute__((flatten)) void
#else
#define WIDE_VOID void
#endif

#ifdef __GNUC__
#define prefetch(address) __builtin_prefetch(address)
#else
#define prefetch(address) ((void)0)
#endif

static inline int has_avx2(void) {
#ifdef AVX2
    return __builtin_cpu_supports("avx2") != 0;
#else
    return 0;
#endif
}

/* out = clamp(in x weights + biases, floor, LIMIT). `in` and `out` have room for three more rows.
 * For AVX2 the weights lie as [16 outputs][2 inputs][output][input], and else as [output][input],
 * whose inner loop compilers turn into the vector code of any processor. */
static inline void dense(int wide, const int16_t *in, int rows, int inputs, const int16_t *weights,
                         const int32_t *biases, int outputs, int16_t floor, int16_t *out) {
#ifdef AVX2
    if (wide) {
        dense_avx2(in, rows, inputs, weights, biases, outputs, floor, out);
        return;
    }
#endif
    for (int r = 0; r < rows; r++, in += inputs)
        for (int o = 0; o < outputs; o += 4) {
            const int16_t *a = weights + o * inputs, *b = a + inputs, *c = b + inputs,
                          *d = c + inputs;
            int32_t s0 = 0, s1 = 0, s2 = 0, s3 = 0;
            for (int k = 0; k < inputs; k++)
                s0 += in[k] * a[k], s1 += in[k] * b[k], s2 += in[k] * c[k], s3 += in[k] * d[k];
            int32_t sums[4] = {s0, s1, s2, s3};
            for (int i = 0; i < 4; i++) {
                int32_t value = (sums[i] + biases[o + i]) >> WEIGHT_BITS;
                value = value < floor ? floor : value;
                *out++ = (int16_t)(value > ACTIVATION_LIMIT ? ACTIVATION_LIMIT : value);
            }
        }
}

/* The product of x with each of some rows, with room for three more. `size` is a multiple of 16. */
static inline void dots(int wide, const int16_t *x, const int16_t *others, int stride, int rows,
                        int size, int32_t *out) {
#ifdef AVX2
    if (wide) {
        dots_avx2(x, others, stride, rows, size, out);
        return;
    }
#endif
    for (int r = 0; r < rows; r++, others += stride) {
        int32_t sum = 0;
        for (int k = 0; k < size; k++) sum += x[k] * others[k];
        out[r] = sum >> 8;
    }
}
