/* Regions are checked against their allocations and against each other, to the byte. */
#include "support/support.h"

static const memory_kind tracked[] = {DEVICE, PINNED, MANAGED, POOL};

static void check_one_byte_past(shape s, memory_kind kind, bool source) {
    trial t = trial_new(s, source ? kind : DEVICE, source ? DEVICE : kind);
    shape_set_sizes(&t.shape, PC_SIZE_UNKNOWN, PC_SIZE_UNKNOWN);
    uint8_t *dst = t.dst.data + !source, *src = t.src.data + source;
    for (uint32_t flags = 0; flags <= (PC_FLAG_ASYNC | PC_FLAG_NO_KERNELS); flags++) {
        const pc_options options = {.struct_size = sizeof options, .flags = flags};
        trial_note(&t, &options);
        EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, shape_copy(dst, src, &t.shape, &options));
        EXPECT(strstr(last_error.message, source ? "src" : "dst") ||
               strstr(last_error.message, source ? "source" : "destination"));
    }
    pc_plan *plan = plan_new(0);
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, shape_add(plan, dst, src, &t.shape));
    pc_plan_destroy(plan);
    CU(cuCtxSynchronize);
    EXPECT_UNTOUCHED(&t);
    trial_run(&t, NULL);
    trial_free(&t);
}

TEST(one_byte_past_any_kind_of_allocation) {
    const shape shapes[] = {shape_2d(480, 3, 512, 512), shape_3d(3, 5, 7, 4, 5),
                            shape_transpose(4, 9, 11), shape_flip(33, 3)};
    for (size_t i = 0; i < COUNT(shapes) * COUNT(tracked); i++) {
        check_one_byte_past(shapes[i / COUNT(tracked)], tracked[i % COUNT(tracked)], true);
        check_one_byte_past(shapes[i / COUNT(tracked)], tracked[i % COUNT(tracked)], false);
    }
}

TEST(a_stated_size_does_not_excuse_leaving_device_memory) {
    trial t = trial_new(shape_3d(512, 8, 4, 512, 512), PAGEABLE, DEVICE);
    shape_set_sizes(&t.shape, MIB, MIB);
    t.shape.p3.dst_z = 1;
    EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, trial_copy(&t, NULL));
    EXPECT_MESSAGE("4096");
    EXPECT_UNTOUCHED(&t);
    trial_free(&t);
}

TEST(a_flip_may_lead_below_the_pointer_but_not_the_allocation) {
    for (size_t i = 0; i < COUNT(tracked); i++) {
        trial t = trial_new(shape_flip(100, 4), tracked[i], DEVICE);
        shape from_last_row = t.shape;
        from_last_row.nd.src_offset = 0;
        from_last_row.nd.src_size = PC_SIZE_UNKNOWN;
        trial_note(&t, NULL);
        EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS,
                      shape_copy(t.dst.data, t.src.data + 299, &from_last_row, NULL));
        EXPECT_UNTOUCHED(&t);
        EXPECT_OK(shape_copy(t.dst.data, t.src.data + 300, &from_last_row, NULL));
        EXPECT_COPIED(&t);
        trial_free(&t);
    }
}

TEST(memory_must_be_of_its_declared_kind) {
    for (memory_kind kind = DEVICE; kind < MEMORY_KINDS; kind++) {
        if (kind == MANAGED)
            continue;
        const pc_memory wrong =
            kind == PINNED || kind == PAGEABLE ? PC_MEMORY_DEVICE : PC_MEMORY_HOST;
        trial t = trial_new(shape_2d(8, 8, 16, 16), kind, kind);
        shape_set_memory(&t.shape, wrong, PC_MEMORY_AUTO);
        EXPECT_STATUS(PC_ERR_INVALID_VALUE, trial_copy(&t, NULL));
        EXPECT_MESSAGE("src_memory");
        shape_set_memory(&t.shape, PC_MEMORY_AUTO, wrong);
        EXPECT_STATUS(PC_ERR_INVALID_VALUE, trial_copy(&t, NULL));
        EXPECT_MESSAGE("dst_memory");
        shape_set_memory(&t.shape, wrong, wrong);
        EXPECT_STATUS(PC_ERR_INVALID_VALUE, trial_copy(&t, NULL));
        EXPECT_UNTOUCHED(&t);
        trial_free(&t);
    }
}

TEST(freed_memory_declared_as_device_memory_is_refused) {
    trial t = trial_new(shape_2d(8, 8, 16, 16), DEVICE, DEVICE);
    trial_run(&t, NULL);
    const uint8_t *freed = t.src.data;
    buffer_free(&t.src);
    shape_set_memory(&t.shape, PC_MEMORY_DEVICE, PC_MEMORY_DEVICE);
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, shape_copy(t.dst.data, freed, &t.shape, NULL));
    EXPECT_UNTOUCHED(&t);
    buffer_free(&t.dst);
}

enum { ARENA = 1024 };

/* Adds 1 to each byte's count for each time that the side visits it. */
static void count_visits(uint16_t *visits, const pc_memcpynd_params *nd, const int64_t *stride,
                         uint64_t offset) {
    for (int64_t i = 0; i < (int64_t)(nd->extent[0] * nd->extent[1]); i++) {
        const int64_t x = i % (int64_t)nd->extent[0], y = i / (int64_t)nd->extent[0];
        for (uint64_t byte = 0; byte < nd->element_size; byte++)
            visits[(int64_t)(offset + byte) + x * stride[0] + y * stride[1]]++;
    }
}

static bool overlaps(const pc_memcpynd_params *nd) {
    uint16_t reads[ARENA] = {0}, writes[ARENA] = {0};
    count_visits(reads, nd, nd->src_stride, nd->src_offset);
    count_visits(writes, nd, nd->dst_stride, nd->dst_offset);
    for (size_t i = 0; i < ARENA; i++)
        if (writes[i] > 1 || (writes[i] && reads[i]))
            return true;
    return false;
}

static int64_t random_stride(void) {
    return (int64_t)random_between(1, 40) * (one_in(3) ? -1 : 1);
}

TEST(copies_within_one_buffer_are_refused_only_if_bytes_really_meet) {
    size_t refused = 0, accepted = 0;
    for (memory_kind kind = DEVICE; kind <= PAGEABLE; kind++) {
        buffer b = buffer_new(kind, ARENA);
        for (int round = 0; round < 400; round++) {
            shape s = shape_nd(random_between(1, 4), 2,
                               (uint64_t[]){random_between(2, 5), random_between(2, 5)},
                               (int64_t[]){random_stride(), random_stride()},
                               (int64_t[]){random_stride(), random_stride()});
            s.nd.dst_offset += random_between(0, 30);
            shape_set_sizes(&s, ARENA, ARENA);
            note("%s: %s", kind_name(kind), shape_text(&s));
            if (overlaps(&s.nd)) {
                EXPECT_STATUS(PC_ERR_OVERLAP, shape_copy(b.data, b.data, &s, NULL));
                refused++;
            } else {
                EXPECT_OK(shape_copy(b.data, b.data, &s, NULL));
                model_copy(b.expected, b.expected, &s);
                accepted++;
            }
            EXPECT_BUFFER(&b);
            buffer_scramble(&b);
        }
        buffer_free(&b);
    }
    EXPECT(refused > 100 && accepted > 100);
}

TEST(a_region_copied_onto_itself_is_left_as_it_is) {
    for (memory_kind kind = DEVICE; kind < MEMORY_KINDS; kind++) {
        const shape s = shape_3d(100, 7, 3, 128, 128);
        buffer b = buffer_new(kind, s.p3.dst_size);
        EXPECT_OK(shape_copy(b.data, b.data, &s, NULL));
        EXPECT_BUFFER(&b);
        buffer_free(&b);
    }
}

int main(void) {
    driver_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_byte_past_any_kind_of_allocation),
        cmocka_unit_test(a_stated_size_does_not_excuse_leaving_device_memory),
        cmocka_unit_test(a_flip_may_lead_below_the_pointer_but_not_the_allocation),
        cmocka_unit_test(memory_must_be_of_its_declared_kind),
        cmocka_unit_test(freed_memory_declared_as_device_memory_is_refused),
        cmocka_unit_test(copies_within_one_buffer_are_refused_only_if_bytes_really_meet),
        cmocka_unit_test(a_region_copied_onto_itself_is_left_as_it_is),
    };
    return RUN_TESTS(tests);
}
