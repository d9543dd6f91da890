"""Turn token spans into word forms, attributes and lemmas."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from qgfast.annotate.builtin cimport attributes as at
from qgfast.annotate.builtin.attributes cimport attribute_t
from qgfast.annotate.builtin.characters cimport DIGIT, LETTER, UPPER, kind_of
from qgfast.trees._table cimport HashTable, find
from qgfast.trees.hashing cimport combine, hash_bytes, mix


cdef extern from "Python.h":
    uint32_t Py_UNICODE_TOLOWER(uint32_t) noexcept nogil

cdef enum:
    LONGEST_ENDING = 5

ENDING_LENGTHS = range(LONGEST_ENDING + 1)


cdef inline int64_t write_lower(uint32_t code, uint8_t* out) noexcept nogil:
    """Write a character's lower case as UTF-8, and return its length."""
    if code < 0x80:
        out[0] = <uint8_t> (code + 32 if c'A' <= code <= c'Z' else code)
        return 1
    code = Py_UNICODE_TOLOWER(code)
    cdef int i, length = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    for i in range(length - 1, 0, -1):
        out[i] = <uint8_t> (0x80 | (code & 0x3F))
        code >>= 6
    out[0] = <uint8_t> (code if length == 1 else (0xFF00 >> length) | code)
    return length


cdef inline uint64_t shape_of(
    const uint32_t* word, int64_t length, const uint8_t* kinds
) noexcept nogil:
    """Hash a word's pattern of case, digits and marks, keeping two letters or four digits a run."""
    cdef uint64_t shape = 0, symbol, previous = 0
    cdef int64_t i, run = 0
    cdef uint8_t kind
    for i in range(length):
        kind = kind_of(kinds, word[i])
        symbol = 0x200000 + kind if kind & (LETTER | DIGIT) else word[i]
        run = run + 1 if symbol == previous else 0
        if run < (4 if kind & DIGIT else 2):
            shape = shape * 1000003 + symbol
        previous = symbol
    return mix(shape)


cdef inline uint64_t ending(const uint8_t* end, int64_t length, int64_t most) noexcept nogil:
    return hash_bytes(end - min(length, most), min(length, most))


cdef inline attribute_t bucket(uint64_t hashed, uint64_t size) noexcept nogil:
    return <attribute_t> (1 + hashed % (size - 1))


cdef inline attribute_t word_id(int32_t position) noexcept nogil:
    """Number words from 2 by frequency; 1 is any word that is too rare."""
    return <attribute_t> (position + 2 if position < 0xFFF0 else 1)


def describe(
    const uint32_t[::1] text, const int64_t[::1] text_bounds, const int64_t[::1] bounds,
    const int32_t[::1] starts, const int32_t[::1] ends, const uint8_t[::1] kinds,
    HashTable vocabulary, const uint16_t[:, ::1] classes,
    uint8_t[::1] words, int64_t[::1] offsets, uint64_t[::1] hashes, attribute_t[:, ::1] out,
):
    """Write each token's lower-cased form, its hash, and the attributes that need no context."""
    cdef int64_t row, i, j, size, length, used = 0
    cdef const uint32_t* word
    cdef int32_t position
    cdef bint capital
    with nogil:
        offsets[0] = 0
        for row in range(bounds.shape[0] - 1):
            for i in range(bounds[row], bounds[row + 1]):
                word, size = &text[text_bounds[row] + starts[i]], ends[i] - starts[i]
                if size == 2 and word[0] == word[1] and word[0] in b"`'":
                    used += write_lower(c'"', &words[used])
                else:
                    for j in range(size):
                        used += write_lower(word[j], &words[used])
                offsets[i + 1], length = used, used - offsets[i]
                hashes[i] = hash_bytes(&words[offsets[i]], length)
                out[i, <int> at.SHAPE] = bucket(shape_of(word, size, &kinds[0]), 1024)
                out[i, <int> at.PREFIX] = bucket(
                    hash_bytes(&words[offsets[i]], min(length, 3)), 2048
                )
                out[i, <int> at.SHORT_SUFFIX] = bucket(ending(&words[used], length, 2), 1024)
                out[i, <int> at.LONG_SUFFIX] = bucket(ending(&words[used], length, 4), 4096)
                out[i, <int> at.CLASS] = kind_of(&kinds[0], word[0]) & UPPER != 0
        # A loop of its own, so that the cache misses of successive words overlap.
        for i in range(hashes.shape[0]):
            position, capital = find(vocabulary.view, hashes[i]), out[i, <int> at.CLASS]
            out[i, <int> at.WORD] = word_id(position)
            out[i, <int> at.CLASS] = 1 + capital
            out[i, <int> at.OTHER_CLASS] = 2 - capital
            if position >= 0:
                out[i, <int> at.CLASS] = classes[position, capital]
                out[i, <int> at.OTHER_CLASS] = classes[position, 1 - capital]


def rule_key(bytes letters, int tag, bint whole):
    """Return the key of the lemma rule for a whole word or for an ending, under a tag."""
    return combine(hash_bytes(letters, len(letters)), 2 * tag + whole)


def lemmatise(
    const uint8_t[::1] words, const int64_t[::1] offsets, const uint64_t[::1] hashes,
    const uint8_t[::1] inflects, HashTable keys, const uint16_t[::1] rules,
    const uint8_t[::1] strips, const uint8_t[::1] endings, const int64_t[::1] ending_offsets,
    HashTable vocabulary, uint8_t[::1] lemmas, int64_t[::1] lemma_offsets, attribute_t[:, ::1] out,
):
    """Apply the rule for the word, or else for its longest listed ending: strip, then append."""
    cdef int64_t i, length, most, kept, added, used = 0
    cdef const uint8_t* word
    cdef int32_t found
    cdef uint64_t tag
    with nogil:
        lemma_offsets[0] = 0
        for i in range(hashes.shape[0]):
            word, length = &words[offsets[i]], offsets[i + 1] - offsets[i]
            tag = out[i, <int> at.TAG]
            found = find(keys.view, combine(hashes[i], 2 * tag + 1))
            most = min(length - 2, <int64_t> LONGEST_ENDING) if inflects[tag] else -1
            while found < 0 and most >= 0:
                found = find(keys.view, combine(ending(word + length, length, most), 2 * tag))
                most -= 1
            kept, added = length, 0
            if found >= 0 and strips[rules[found]] <= length:
                found = rules[found]
                kept -= strips[found]
                added = ending_offsets[found + 1] - ending_offsets[found]
                if kept < length and word[kept] & 0xC0 == 0x80:  # never cut a character in two
                    kept, added = length, 0
            memcpy(&lemmas[used], word, kept)
            out[i, <int> at.LEMMA] = out[i, <int> at.WORD]
            if added:
                memcpy(&lemmas[used + kept], &endings[ending_offsets[found]], added)
            if added or kept < length:
                out[i, <int> at.LEMMA] = word_id(
                    find(vocabulary.view, hash_bytes(&lemmas[used], kept + added))
                )
            used += kept + added
            lemma_offsets[i + 1] = used
