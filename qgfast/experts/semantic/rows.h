/* What the semantic network does to a row of numbers at a time, in loops that compilers vectorise.
 *
 * An activation is a byte below 128 that counts sixteenths: from 0 if it cannot be negative, and
 * otherwise from ZERO. Weights count 128ths, so a layer's sums count 2,048ths. */
#include <stdint.h>

#define HIDDEN 64
#define ZERO 64
#define WEIGHT_BITS 7

#define EACH(k, count) for (int64_t k = 0; k < (count); k++)

static inline int16_t larger(int16_t a, int16_t b) { return a > b ? a : b; }
static inline int16_t smaller(int16_t a, int16_t b) { return a < b ? a : b; }
static inline int16_t apart(int16_t a, int16_t b) { return larger(a, b) - smaller(a, b); }
static inline uint8_t byte_of(int16_t value) { return (uint8_t)smaller(larger(value, 0), 127); }

static inline void activate(const int16_t *sums, int64_t count, int shift, int16_t zero,
                            uint8_t *__restrict out) {
    EACH(k, count) out[k] = byte_of((sums[k] >> shift) + zero);
}

static inline void add_rectified(const int16_t *sums, int64_t count, uint8_t *__restrict states) {
    EACH(k, count) states[k] = byte_of(states[k] + larger(sums[k] >> WEIGHT_BITS, 0));
}

/* Embeddings count 256ths. The fifth row holds the first layer's sums, which count 8,192ths. */
static inline void add_embeddings(const int16_t *const *rows, uint8_t *__restrict out) {
    const int16_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3], *e = rows[4];
    EACH(k, HIDDEN) {
        int16_t sum = a[k] + b[k] + c[k] + d[k] + (e[k] >> 5) + 8;
        out[k] = byte_of((sum >> 4) + ZERO);
    }
}

/* Turn products of bytes into products of the values that they stand for. The first row and the
 * first column come from tokens that are all ZERO, so they hold just what has to be taken off. */
static inline void centre(int16_t *cells, int64_t rows, int64_t width, int shift) {
    const int16_t *__restrict first = cells;
    for (int64_t i = 1; i < rows; i++) {
        int16_t *__restrict row = cells + i * width, own = row[0] - first[0];
        EACH(j, width) row[j] = (int16_t)(row[j] - first[j] - own) >> shift;
    }
    EACH(j, width) cells[j] = 0;
}

/* Raise each column's best to this row's value, and return the row's own best. */
static inline int16_t note_best(const int16_t *row, int64_t width, int16_t *__restrict columns) {
    int16_t best = 0;
    EACH(j, width) best = larger(best, row[j]), columns[j] = larger(columns[j], row[j]);
    return best;
}

/* All but `fits` lie as the cells do. `weights` are in the order of the arguments. */
static inline void weigh_cells(const int16_t *topic, const int16_t *meaning,
                               const int16_t *previous, const int16_t *next, const int16_t *places,
                               const uint8_t *fits, int16_t place, const int16_t *weights,
                               int64_t width, int32_t *__restrict out) {
    const int16_t a = weights[0], b = weights[1], c = weights[2], d = weights[3], e = weights[4],
                  f = weights[5];
    EACH(j, width)
        out[j] = a * topic[j] + b * meaning[j] + c * previous[j] + d * next[j] +
                 e * apart(place, places[j]) + f * (int16_t)fits[j];
}

/* A token's shares of 256 sum to no more than that, so `partner` cannot overflow. */
static inline void add_share(const uint8_t *state, int16_t share, int16_t *__restrict partner) {
    EACH(k, HIDDEN) partner[k] += share * (int16_t)(state[k] - ZERO);
}

/* Write a token's state, its partner's, their distance and their product. */
static inline void contrast(const uint8_t *state, const int16_t *partner, uint8_t *__restrict out) {
    EACH(k, HIDDEN) {
        int16_t own = state[k] - ZERO, other = (int16_t)(partner[k] + 128) >> 8;
        out[k] = state[k];
        out[HIDDEN + k] = byte_of(other + ZERO);
        out[2 * HIDDEN + k] = byte_of(apart(own, other) + ZERO);
        out[3 * HIDDEN + k] = byte_of(((int16_t)(own * other + 8) >> 4) + ZERO);
    }
}

/* Write each unit's largest value, a quarter of its sum, and four times its mean. */
static inline void pool(const uint8_t *rows, int count, uint8_t *__restrict out) {
    int32_t sums[HIDDEN] = {0}, scale = (4 << 16) / count;
    uint8_t best[HIDDEN] = {0};
    for (int i = 0; i < count; i++, rows += HIDDEN)
        EACH(k, HIDDEN) sums[k] += rows[k], best[k] = rows[k] > best[k] ? rows[k] : best[k];
    EACH(k, HIDDEN) {
        out[k] = best[k];
        out[HIDDEN + k] = byte_of((int16_t)((sums[k] + 2) >> 2));
        out[2 * HIDDEN + k] = byte_of((int16_t)((sums[k] * scale + (1 << 15)) >> 16));
    }
}
