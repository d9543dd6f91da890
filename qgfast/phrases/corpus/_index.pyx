"""Find phrases in the corpus, and compare the features around them.

Every column of the corpus starts and ends with BOUNDARY, which also stands between sentences.
"""

from libc.math cimport exp, log
from libc.stdint cimport int32_t, int64_t

cdef extern from *:
    """
    #if defined(__GNUC__)
    /* Without the empty asm, GCC drops calls of a function that only prefetches. */
    #define qg_prefetch(address) do { __builtin_prefetch(address); __asm__ volatile(""); } while (0)
    #else
    #define qg_prefetch(address) ((void) (address))
    #endif
    """
    void prefetch "qg_prefetch"(const void* address) noexcept nogil

cdef enum:
    AHEAD = 8  # snippets are scattered over the corpus, so they are fetched this far in advance
    LINE = 16  # ids to a cache line
    BOUNDARY = 0
    NOTHING = 1

cdef double ALPHA = 0.99


cdef struct Corpus:
    int64_t last
    const int32_t* seen  # the feature that a token shows to a phrase: `bag` or `down`
    const int32_t* up  # NULL for bag-of-words features
    const int32_t* parents
    const int32_t* places


cdef struct Profile:
    int32_t* counts  # by feature; all zero while the profile is empty
    int32_t* features  # those with a count, in order of first appearance
    int64_t size
    int64_t total


cdef inline int compare(const int32_t* text, const int32_t* phrase, int64_t size) noexcept nogil:
    cdef int64_t i
    for i in range(size):
        if text[i] != phrase[i] or text[i] == BOUNDARY:
            return -1 if text[i] < phrase[i] else 1
    return 0


def search(
    const int32_t[::1] tokens,
    const int32_t[::1] suffixes,
    const int32_t[::1] words,
    const int64_t[::1] bounds,
    int64_t[:, ::1] spans,
):
    """Give each phrase the span of the suffixes that start with it, and its length."""
    cdef Py_ssize_t row, side, low, high, middle, size
    with nogil:
        for row in range(spans.shape[0]):
            low, size = 0, bounds[row + 1] - bounds[row]
            for side in range(2):
                high = suffixes.shape[0] if size else 0
                while low < high:
                    middle = (low + high) >> 1
                    if compare(&tokens[suffixes[middle]], &words[bounds[row]], size) < side:
                        low = middle + 1
                    else:
                        high = middle
                spans[row, side] = low
            spans[row, 2] = size


cdef inline void add(Profile* profile, int32_t feature) noexcept nogil:
    cdef int32_t counted = feature > NOTHING
    profile.features[profile.size] = feature
    profile.size += counted & (profile.counts[feature] == 0)
    profile.counts[feature] += counted
    profile.total += counted


cdef inline void add_snippet(
    Profile* profile, const Corpus* corpus, int64_t start, int64_t end
) noexcept nogil:
    cdef int64_t i = start - 1
    cdef bint bag = corpus.up == NULL
    while corpus.seen[i] != BOUNDARY:
        if bag or start <= corpus.parents[i] < end:
            add(profile, corpus.seen[i])
        i -= 1
    i = end
    while corpus.seen[i] != BOUNDARY:
        if bag or start <= corpus.parents[i] < end:
            add(profile, corpus.seen[i])
        i += 1
    if not bag:
        for i in range(start, end):
            if not start <= corpus.parents[i] < end:
                add(profile, corpus.up[i])


cdef inline void prefetch_snippet(const Corpus* corpus, int64_t start) noexcept nogil:
    cdef int64_t step, i
    for step in range(-2, 3):
        i = max(0, min(start + step * LINE, corpus.last))
        prefetch(corpus.seen + i)
        if corpus.up != NULL:
            prefetch(corpus.parents + i)
    if corpus.up != NULL:
        prefetch(corpus.up + start)


cdef void gather(
    Profile* out, const Corpus* corpus, const int64_t* span, int64_t cap
) noexcept nogil:
    """Replace a profile by that of a phrase, from at most `cap` evenly spaced occurrences."""
    cdef Profile profile = out[0]
    cdef int64_t i, start, hits = span[1] - span[0], snippets = min(hits, cap)
    for i in range(profile.size):
        profile.counts[profile.features[i]] = 0
    profile.size = profile.total = 0
    for i in range(snippets):
        if i + 2 * AHEAD < snippets:
            prefetch(corpus.places + span[0] + (i + 2 * AHEAD) * hits // snippets)
        if i + AHEAD < snippets:
            prefetch_snippet(corpus, corpus.places[span[0] + (i + AHEAD) * hits // snippets])
        start = corpus.places[span[0] + i * hits // snippets]
        add_snippet(&profile, corpus, start, min(start + span[2], corpus.last))
    out[0] = profile


cdef void measure(
    const Profile* source, const Profile* target, const double* priors, bint skew, double* out
) noexcept nogil:
    """Give the similarity factor, Lin's measure and, if asked, the skew measure."""
    cdef double s, t, factor = 0, in_source = 0, in_target = 0, divergence = 0
    cdef double scale = <double> source.total / target.total
    cdef int64_t i, feature
    for i in range(target.size):
        feature = target.features[i]
        if source.counts[feature]:
            s, t = source.counts[feature], target.counts[feature]
            factor += s * t / priors[feature]
            in_source += s
            in_target += t
            if skew:
                divergence -= s * log(ALPHA * scale * t / s + (1 - ALPHA))
    out[0] = factor / source.total / target.total
    out[1] = (in_source + in_target) / (source.total + target.total)
    if skew:
        divergence -= (source.total - in_source) * log(1 - ALPHA)
        out[2] = min(exp(-divergence / source.total), 1)


def similarities(
    const int32_t[::1] seen,
    const int32_t[::1] up,
    const int32_t[::1] parents,
    const int32_t[::1] places,
    const int64_t[:, ::1] spans,
    const int64_t[::1] sources,
    const int64_t[::1] targets,
    int64_t cap,
    const double[::1] priors,
    bint skew,
    int32_t[:, ::1] scratch,
    double[:, ::1] out,
):
    """Measure each pair of phrases, leaving zeros where either has no features.

    `scratch` is four rows of zeros, longer than `priors`. Rows 0 and 1 end up holding the counts
    of the last source and target. A run of pairs with one source gathers it once.
    """
    cdef Corpus corpus = Corpus(seen.shape[0] - 1, &seen[0], NULL, &parents[0], &places[0])
    cdef Profile source = Profile(&scratch[0, 0], &scratch[2, 0], 0, 0)
    cdef Profile target = Profile(&scratch[1, 0], &scratch[3, 0], 0, 0)
    cdef Py_ssize_t i, gathered = -1
    if up is not None:
        corpus.up = &up[0]
    with nogil:
        for i in range(sources.shape[0]):
            if spans[targets[i], 0] == spans[targets[i], 1]:
                continue
            if sources[i] != gathered:
                gathered = sources[i]
                gather(&source, &corpus, &spans[gathered, 0], cap)
            if source.total:
                gather(&target, &corpus, &spans[targets[i], 0], cap)
                if target.total:
                    measure(&source, &target, &priors[0], skew, &out[i, 0])
