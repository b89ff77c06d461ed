#include "formats/codec/planes.h"
#include "formats/codec/stride.h"
#include "unit.h"

#include <string.h>

#define MOST 320
#define LONGEST 4096

struct columns {
    uint8_t bytes[3][2 * LONGEST + 4];
    struct rt_input inputs[3];
};

static void pack(uint16_t *codes, size_t count, bool vectors, struct columns *out)
{
    struct rt_packed ends = {out->bytes[0], out->bytes[1], out->bytes[2]};
    rt_planes_pack(codes, count, vectors, &ends);
    out->inputs[0] = (struct rt_input){out->bytes[0], ends.widths, false};
    out->inputs[1] = (struct rt_input){out->bytes[1], ends.patches, false};
    out->inputs[2] = (struct rt_input){out->bytes[2], ends.planes, false};
}

static void codes_come_back_and_vectors_change_no_byte(void **state)
{
    (void)state;
    for (uint64_t seed = 0, round = 0; round < 2000; round++) {
        size_t count = next_random(&seed) % (MOST + 1);
        uint64_t bits[] = {next_random(&seed) % 17, next_random(&seed) % 17};
        uint64_t rarity = 1 + next_random(&seed) % 40;
        uint16_t codes[MOST], back[MOST];
        for (size_t i = 0; i < count; i++) {
            uint64_t limit = UINT64_C(1) << bits[next_random(&seed) % rarity == 0];
            codes[i] = (uint16_t)(next_random(&seed) % limit);
        }
        struct columns packed[2];
        pack(codes, count, false, &packed[0]);
        pack(codes, count, true, &packed[1]);
        for (int i = 0; i < 3; i++) {
            size_t size = (size_t)(packed[0].inputs[i].end - packed[0].bytes[i]);
            assert_int_equal(packed[1].inputs[i].end - packed[1].bytes[i], size);
            assert_memory_equal(packed[0].bytes[i], packed[1].bytes[i], size);
        }
        for (int vectors = 0; vectors < 2; vectors++) {
            memset(back, 0xff, sizeof back);
            assert_true(rt_planes_unpack(packed[vectors].inputs, count, vectors, back));
            assert_memory_equal(back, codes, count * sizeof *codes);
            for (int i = 0; i < 3; i++)
                assert_true(rt_input_used_exactly(&packed[vectors].inputs[i]));
        }
    }
}

static void an_outlier_is_patched_and_does_not_widen_its_group(void **state)
{
    (void)state;
    uint16_t codes[RT_GROUP] = {1, 2, 3, 0, 0, 0x3fd};
    for (int i = 8; i < RT_GROUP; i++)
        codes[i] = 2;
    struct columns packed;
    pack(codes, RT_GROUP, true, &packed);
    assert_int_equal(packed.bytes[0][0], 2 + RT_GROUP_PATCHED);
    assert_int_equal(packed.bytes[1][0], 0xff);
    const uint32_t planes[] = {0x25, 0xffffff06, 0x20};
    assert_int_equal(packed.inputs[2].end - packed.bytes[2], sizeof planes);
    assert_memory_equal(packed.bytes[2], planes, sizeof planes);
}

/* Each cycle has one long time, of 14 bits. The others have 3. */
static size_t pack_cycles(uint64_t *seed, size_t count, unsigned cycle, struct columns *packed)
{
    uint16_t codes[LONGEST], before[LONGEST], back[LONGEST];
    for (size_t i = 0; i < count; i++)
        before[i] = codes[i] = (uint16_t)((i % cycle ? 4 : 16380) + next_random(seed) % 4);
    pack(codes, count, true, packed);
    size_t size = 0;
    for (int i = 0; i < 3; i++)
        size += (size_t)(packed->inputs[i].end - packed->bytes[i]);
    struct rt_input inputs[] = {packed->inputs[0], packed->inputs[1], packed->inputs[2]};
    assert_true(rt_planes_unpack(inputs, count, true, back));
    assert_memory_equal(back, before, count * sizeof *back);
    for (int i = 0; i < 3; i++)
        assert_true(rt_input_used_exactly(&inputs[i]));
    return size;
}

static void one_slow_call_in_a_cycle_widens_only_its_own_codes(void **state)
{
    (void)state;
    uint64_t seed = 0;
    struct columns packed;
    for (unsigned cycle = 2; cycle <= RT_LONGEST_STRIDE; cycle++) {
        size_t tiles = LONGEST / RT_GROUP / cycle;
        size_t size = pack_cycles(&seed, tiles * cycle * RT_GROUP, cycle, &packed);
        assert_int_equal(packed.bytes[0][0], RT_STRIDE_MARK + cycle);
        assert_int_equal(size, 1 + tiles * (1 + 4 * 14 + (cycle - 1) * (1 + 4 * 3)));
        pack_cycles(&seed, next_random(&seed) % (LONGEST + 1), cycle, &packed);
    }
}

static void a_stride_that_is_too_long_is_damage(void **state)
{
    (void)state;
    const uint8_t widths[] = {RT_STRIDE_MARK + RT_LONGEST_STRIDE + 1, 0};
    struct rt_input inputs[] = {
        {widths, widths + 2, false}, {widths, widths, false}, {widths, widths, false}};
    uint16_t codes[RT_GROUP];
    assert_false(rt_planes_unpack(inputs, RT_GROUP, true, codes));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(codes_come_back_and_vectors_change_no_byte),
        cmocka_unit_test(an_outlier_is_patched_and_does_not_widen_its_group),
        cmocka_unit_test(one_slow_call_in_a_cycle_widens_only_its_own_codes),
        cmocka_unit_test(a_stride_that_is_too_long_is_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
