#include "planes.h"

#include "stride.h"
#include "vectors.h"

#include <string.h>

#define BATCH 16
#define LOW_BITS UINT64_C(0x0001000100010001)

/* Turns a group into all its planes, and `width` planes back into a group. */
typedef void slicer(const uint16_t *codes, uint32_t *planes);
typedef unsigned chooser(const uint32_t *planes, uint32_t *marks);
typedef void joiner(const uint8_t *planes, unsigned width, uint16_t *codes);

static inline uint32_t plane_at(const uint8_t *planes, size_t index)
{
    uint32_t plane;
    memcpy(&plane, planes + index * sizeof plane, sizeof plane);
    return plane;
}

/* A multiplication gathers one bit of each of four codes, or deals four bits out to them. */
ALWAYS_INLINE void slice_words(const uint16_t *codes, uint32_t *planes)
{
    uint64_t words[RT_GROUP / 4];
    memcpy(words, codes, sizeof words);
    uint64_t used = 0;
    for (unsigned i = 0; i < RT_GROUP / 4; i++)
        used |= words[i];
    for (unsigned bit = 0; bit < RT_CODE_PLANES; bit++) {
        planes[bit] = 0;
        for (unsigned i = 0; used >> bit & LOW_BITS && i < RT_GROUP / 4; i++)
            planes[bit] |= (uint32_t)((words[i] >> bit & LOW_BITS) * 0x1000200040008000 >> 60)
                           << 4 * i;
    }
}

ALWAYS_INLINE void join_words(const uint8_t *planes, unsigned width, uint16_t *codes)
{
    uint64_t words[RT_GROUP / 4] = {0};
    for (unsigned bit = 0; bit < width; bit++)
        for (unsigned i = 0; i < RT_GROUP / 4; i++)
            words[i] |=
                ((plane_at(planes, bit) >> 4 * i & 15) * UINT64_C(0x200040008001) & LOW_BITS)
                << bit;
    memcpy(codes, words, sizeof words);
}

/* Chooses the width that takes fewest bytes. `marks` gets the codes that are wider. */
ALWAYS_INLINE unsigned choose_width(const uint32_t *planes, uint32_t *marks)
{
    unsigned top = RT_CODE_PLANES;
    while (top && !planes[top - 1])
        top--;
    unsigned best = top;
    unsigned best_size = 4 * top;
    uint32_t wider = *marks = 0;
    for (unsigned width = top; width-- && top - width <= 8;) {
        wider |= planes[width];
        /* A patch is dear to make and to apply, so it counts as a little more than its byte. */
        unsigned size = 4 * width + 4 + (unsigned)__builtin_popcount(wider) * 9 / 8;
        bool better = size < best_size;
        best = better ? width : best;
        *marks = better ? wider : *marks;
        best_size = better ? size : best_size;
    }
    return best;
}

/* Each step goes over a batch of groups, so that the CPU never waits for the step before. */
ALWAYS_INLINE void pack(const uint16_t *codes, size_t count, slicer *slice, chooser *choose,
                        struct rt_packed *ends)
{
    struct rt_packed out = *ends;
    for (size_t left = (count + RT_GROUP - 1) / RT_GROUP; left;) {
        size_t groups = left < BATCH ? left : BATCH;
        uint32_t planes[BATCH][RT_CODE_PLANES], marks[BATCH];
        unsigned widths[BATCH];
        for (size_t i = 0; i < groups; i++)
            slice(codes + i * RT_GROUP, planes[i]);
        for (size_t i = 0; i < groups; i++)
            widths[i] = choose(planes[i], &marks[i]);
        for (size_t i = 0; i < groups; i++, codes += RT_GROUP) {
            *out.widths++ = (uint8_t)(widths[i] + (marks[i] ? RT_GROUP_PATCHED : 0));
            memcpy(out.planes, planes[i], sizeof *planes);
            memcpy(out.planes + 4 * widths[i], &marks[i], sizeof *marks);
            out.planes += 4 * (widths[i] + (marks[i] != 0));
            for (uint32_t rest = marks[i]; rest; rest &= rest - 1)
                *out.patches++ = (uint8_t)(codes[__builtin_ctz(rest)] >> widths[i]);
        }
        left -= groups;
    }
    *ends = out;
}

ALWAYS_INLINE bool unpack(struct rt_input columns[3], size_t count, joiner *join, uint16_t *codes)
{
    for (uint16_t *group = codes; group < codes + count; group += RT_GROUP) {
        unsigned width = rt_input_byte(&columns[0]);
        bool patched = width & RT_GROUP_PATCHED;
        width &= ~RT_GROUP_PATCHED;
        struct rt_input planes = rt_input_take(&columns[2], 4 * (width + patched));
        if (width > RT_CODE_PLANES || planes.overrun)
            return false;
        join(planes.at, width, group);
        if (!patched)
            continue;
        uint32_t marks = plane_at(planes.at, width);
        struct rt_input patches = rt_input_take(&columns[1], (size_t)__builtin_popcount(marks));
        for (; patches.at < patches.end; marks &= marks - 1)
            group[__builtin_ctz(marks)] |= (uint16_t)(*patches.at++ << width);
    }
    return !columns[0].overrun && !columns[1].overrun;
}

#if defined(__x86_64__)
VECTORS ALWAYS_INLINE void slice_bytes(__m256i first, __m256i second, uint32_t *planes)
{
    /* Packing works on each half of a register alone, which the permutation undoes. */
    __m256i bytes = _mm256_permute4x64_epi64(_mm256_packus_epi16(first, second), 0xd8);
#pragma GCC unroll 8
    for (int bit = 7; bit >= 0; bit--) {
        planes[bit] = (uint32_t)_mm256_movemask_epi8(bytes);
        bytes = _mm256_add_epi8(bytes, bytes);
    }
}

VECTORS ALWAYS_INLINE void slice_vectors(const uint16_t *codes, uint32_t *planes)
{
    __m256i first = _mm256_loadu_si256((const __m256i *)codes);
    __m256i second = _mm256_loadu_si256((const __m256i *)codes + 1);
    __m256i low = _mm256_set1_epi16(255);
    slice_bytes(_mm256_and_si256(first, low), _mm256_and_si256(second, low), planes);
    slice_bytes(_mm256_srli_epi16(first, 8), _mm256_srli_epi16(second, 8), planes + 8);
}

/* Tries the eight widths below the top one at once. */
VECTORS ALWAYS_INLINE unsigned choose_vectors(const uint32_t *planes, uint32_t *marks)
{
    __m256i zero = _mm256_setzero_si256();
    __m256i halves = _mm256_packs_epi32(
        _mm256_cmpeq_epi32(_mm256_loadu_si256((const __m256i *)planes), zero),
        _mm256_cmpeq_epi32(_mm256_loadu_si256((const __m256i *)planes + 1), zero));
    uint32_t used = ~(uint32_t)_mm256_movemask_epi8(_mm256_permute4x64_epi64(halves, 0xd8));
    unsigned top = (32 - (unsigned)__builtin_clz(used | 1)) / 2;
    unsigned least = top > 8 ? top - 8 : 0;

    __m256i wider = _mm256_loadu_si256((const __m256i *)(planes + least));
    wider = _mm256_or_si256(wider, _mm256_srli_si256(wider, 4));
    wider = _mm256_or_si256(wider, _mm256_srli_si256(wider, 8));
    wider = _mm256_or_si256(wider,
                            _mm256_shuffle_epi32(_mm256_permute2x128_si256(wider, wider, 0x81), 0));
    __m256i nibble = _mm256_set1_epi8(15);
    __m256i ones = _mm256_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4, 0, 1, 1, 2, 1,
                                    2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    __m256i counts = _mm256_add_epi8(
        _mm256_shuffle_epi8(ones, _mm256_and_si256(wider, nibble)),
        _mm256_shuffle_epi8(ones, _mm256_and_si256(_mm256_srli_epi16(wider, 4), nibble)));
    counts =
        _mm256_madd_epi16(_mm256_maddubs_epi16(counts, _mm256_set1_epi8(9)), _mm256_set1_epi16(1));
    __m128i eighths =
        _mm_packus_epi32(_mm256_castsi256_si128(counts), _mm256_extracti128_si256(counts, 1));
    /* Below each size stands what makes the wider of two equals the lesser. */
    __m128i sizes = _mm_add_epi16(_mm_and_si128(eighths, _mm_set1_epi16(~7)),
                                  _mm_setr_epi16(39, 70, 101, 132, 163, 194, 225, 256));
    unsigned best = (uint16_t)_mm_cvtsi128_si32(_mm_minpos_epu16(sizes));
    bool patched = best / 8 < 4 * (top - least);
    unsigned above = 7 - best % 8;
    wider = _mm256_permutevar8x32_epi32(wider, _mm256_set1_epi32((int)above));
    *marks = (uint32_t)_mm_cvtsi128_si32(_mm256_castsi256_si128(wider)) & -(uint32_t)patched;
    return top - ((top - least - above) & -(unsigned)patched);
}

/* Shifts each of 16 codes left, and brings in its own bit of `bits`. */
VECTORS ALWAYS_INLINE __m256i shift_in(__m256i codes, uint32_t bits)
{
    __m256i own = _mm256_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192,
                                    16384, -32768);
    __m256i is_set = _mm256_cmpeq_epi16(_mm256_and_si256(_mm256_set1_epi16((short)bits), own), own);
    return _mm256_sub_epi16(_mm256_add_epi16(codes, codes), is_set);
}

VECTORS ALWAYS_INLINE void join_vectors(const uint8_t *planes, unsigned width, uint16_t *codes)
{
    __m256i first = _mm256_setzero_si256();
    __m256i second = first;
    while (width--) {
        first = shift_in(first, plane_at(planes, width));
        second = shift_in(second, plane_at(planes, width) >> 16);
    }
    _mm256_storeu_si256((__m256i *)codes, first);
    _mm256_storeu_si256((__m256i *)codes + 1, second);
}
#else
#define slice_vectors slice_words
#define choose_vectors choose_width
#define join_vectors join_words
#endif

VECTORS static void pack_with_vectors(const uint16_t *codes, size_t count, struct rt_packed *out)
{
    pack(codes, count, slice_vectors, choose_vectors, out);
}

VECTORS static bool unpack_with_vectors(struct rt_input columns[3], size_t count, uint16_t *codes)
{
    return unpack(columns, count, join_vectors, codes);
}

void rt_planes_pack(uint16_t *codes, size_t count, bool vectors, struct rt_packed *out)
{
    memset(codes + count, 0, -count % RT_GROUP * sizeof *codes);
    unsigned stride = rt_stride_choose(codes, count);
    if (stride > 1) {
        *out->widths++ = (uint8_t)(RT_STRIDE_MARK + stride);
        rt_stride_deal(codes, count, stride);
    }
    if (vectors && rt_has_vectors())
        pack_with_vectors(codes, count, out);
    else
        pack(codes, count, slice_words, choose_width, out);
}

bool rt_planes_unpack(struct rt_input columns[3], size_t count, bool vectors, uint16_t *codes)
{
    bool is_dealt = count && columns[0].at<columns[0].end && * columns[0].at> RT_STRIDE_MARK;
    unsigned stride = is_dealt ? rt_input_byte(&columns[0]) - RT_STRIDE_MARK : 1;
    bool done = stride <= RT_LONGEST_STRIDE &&
                (vectors && rt_has_vectors() ? unpack_with_vectors(columns, count, codes)
                                             : unpack(columns, count, join_words, codes));
    if (done && is_dealt)
        rt_stride_collect(codes, count, stride);
    return done;
}
