/* One number for each class: p for paraphrase and n for not. The two grammars share all their
 * structure, so every operation runs on both at once. */
typedef struct { double p, n; } Both;

#ifdef __GNUC__
typedef double BothLanes __attribute__((vector_size(16), aligned(8)));
typedef union { Both both; BothLanes lanes; } BothView;
#define ON_BOTH(name, op)                         \
    static inline Both name(Both a, Both b) {     \
        BothView x = {a}, y = {b};                \
        x.lanes = x.lanes op y.lanes;             \
        return x.both;                            \
    }
#else
#define ON_BOTH(name, op)                         \
    static inline Both name(Both a, Both b) {     \
        Both out = {a.p op b.p, a.n op b.n};      \
        return out;                               \
    }
#endif

ON_BOTH(both_add, +)
ON_BOTH(both_multiply, *)
ON_BOTH(both_divide, /)
