from libc.stdint cimport int32_t, uint64_t

cdef enum:
    POSITION_BITS = 22


cdef struct Slots:
    # Open addressing. A slot holds a key's high bits above its position plus one; 0 is empty.
    const uint64_t* slots
    uint64_t mask


cdef inline int32_t find(Slots table, uint64_t key) noexcept nogil:
    """Return the key's position among those the table was built from, or -1."""
    cdef uint64_t at = key & table.mask
    while table.slots[at]:
        if (table.slots[at] ^ key) >> POSITION_BITS == 0:
            return <int32_t> (table.slots[at] & ((1 << POSITION_BITS) - 1)) - 1
        at = (at + 1) & table.mask
    return -1


cdef class HashTable:
    cdef Slots view
    cdef object memory
