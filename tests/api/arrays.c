/* CUDA arrays on either side of a copy. */
#include "support/support.h"

static CUstream stream;

/* An array or linear memory. Either way `bytes.expected` models it densely. */
typedef struct volume {
    CUarray array;
    buffer bytes;
    uint64_t row_bytes, height, depth;
} volume;

static void move_array(const volume *v, bool into) {
    CUDA_MEMCPY3D copy = {.WidthInBytes = v->row_bytes, .Height = v->height, .Depth = v->depth};
    copy.srcMemoryType = into ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_ARRAY;
    copy.dstMemoryType = into ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_HOST;
    copy.srcHost = copy.dstHost = v->bytes.data;
    copy.srcArray = copy.dstArray = v->array;
    copy.srcPitch = copy.dstPitch = v->row_bytes;
    copy.srcHeight = copy.dstHeight = v->height;
    CU(cuMemcpy3D, &copy);
    CU(cuStreamSynchronize, NULL);
}

static volume linear_new(memory_kind kind, uint64_t row_bytes, uint64_t height, uint64_t depth) {
    return (volume){NULL, buffer_new(kind, row_bytes * height * depth), row_bytes, height, depth};
}

static volume array_new(CUDA_ARRAY3D_DESCRIPTOR descriptor, uint64_t texel_bytes) {
    volume v = linear_new(PAGEABLE, descriptor.Width * texel_bytes,
                          descriptor.Height ? descriptor.Height : 1,
                          descriptor.Depth ? descriptor.Depth : 1);
    CU(cuArray3DCreate, &v.array, &descriptor);
    move_array(&v, true);
    return v;
}

static volume float_array(size_t width, size_t height, size_t depth) {
    return array_new((CUDA_ARRAY3D_DESCRIPTOR){width, height, depth, CU_AD_FORMAT_FLOAT, 1, 0}, 4);
}

static void expect_volume(const volume *v) {
    if (v->array)
        move_array(v, false);
    EXPECT_BUFFER(&v->bytes);
}

static void volume_finish(volume *v) {
    expect_volume(v);
    if (v->array)
        CU(cuArrayDestroy, v->array);
    buffer_free(&v->bytes);
}

static void *handle(const volume *v) {
    return v->array ? (void *)v->array : v->bytes.data;
}

/* A box at the origin of each, as the model sees it. */
static shape box(const volume *src, const volume *dst, uint64_t element_size, uint64_t width,
                 uint64_t height, uint64_t depth) {
    shape s = shape_3d(width, height, depth, src->row_bytes, dst->row_bytes);
    s.p3.element_size = element_size;
    s.p3.src_height = src->height;
    s.p3.dst_height = dst->height;
    shape_set_sizes(&s, src->bytes.size, dst->bytes.size);
    return s;
}

/* The same as a caller would state it: an array has no pitch, height or size. */
static shape stated(shape s, const volume *src, const volume *dst, bool as_2d) {
    pc_memcpy3d_params *p = &s.p3;
    if (src->array)
        p->src_pitch = p->src_height = p->src_size = 0;
    if (dst->array)
        p->dst_pitch = p->dst_height = p->dst_size = 0;
    shape_set_memory(&s, src->array ? PC_MEMORY_ARRAY : PC_MEMORY_AUTO,
                     dst->array ? PC_MEMORY_ARRAY : PC_MEMORY_AUTO);
    if (!as_2d)
        return s;
    return (shape){FORM_2D,
                   .p2 = {sizeof s.p2, 0, p->element_size, p->width, p->height, p->src_pitch,
                          p->dst_pitch, p->src_x, p->src_y, p->dst_x, p->dst_y, p->src_size,
                          p->dst_size, p->src_memory, p->dst_memory}};
}

static pc_status copy_box(const volume *src, const volume *dst, shape s) {
    const shape params = stated(s, src, dst, false);
    note("%s", shape_text(&s));
    return shape_copy(handle(dst), handle(src), &params, NULL);
}

static pc_plan *plan_of(const volume *src, const volume *dst, shape params) {
    pc_plan *plan = plan_new(0);
    EXPECT_OK(shape_add(plan, handle(dst), handle(src), &params));
    return plan;
}

typedef enum way { DIRECTLY, IN_A_PLAN, CAPTURED, IN_A_NODE, WAYS } way;

static void copy_by(way how, const volume *src, const volume *dst, shape params) {
    const pc_options options = how == CAPTURED ? async_on(stream) : random_options(stream);
    pc_plan *plan = plan_of(src, dst, params);
    CUgraph graph = NULL;
    if (how == DIRECTLY) {
        EXPECT_OK(shape_copy(handle(dst), handle(src), &params, &options));
        wait_if_async(&options);
    } else if (how == IN_A_PLAN) {
        plan_run(plan, &options);
    } else if (how == CAPTURED) {
        capture_begin(stream);
        EXPECT_OK(shape_copy(handle(dst), handle(src), &params, &options));
        graph = capture_end(stream);
    } else {
        graph = graph_new();
        graph_add(graph, plan, &options);
    }
    pc_plan_destroy(plan);
    if (graph) {
        expect_volume(dst);
        graph_run_once(graph, stream);
        CU(cuGraphDestroy, graph);
    }
}

typedef struct format {
    CUarray_format channel;
    unsigned channels, texel_bytes;
} format;

static const format formats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, 1, 1},  {CU_AD_FORMAT_SIGNED_INT8, 4, 4},
    {CU_AD_FORMAT_UNSIGNED_INT16, 1, 2}, {CU_AD_FORMAT_HALF, 4, 8},
    {CU_AD_FORMAT_SIGNED_INT32, 2, 8},   {CU_AD_FORMAT_FLOAT, 4, 16}};

/* 1D, 2D or 3D, or layers of 1D or 2D. */
static volume random_array(format f) {
    const uint64_t sort = random_between(0, 4);
    const bool rows = sort == 1 || sort == 2 || sort == 4;
    return array_new((CUDA_ARRAY3D_DESCRIPTOR){random_between(1, 70),
                                               rows ? random_between(1, 20) : 0,
                                               sort >= 2 ? random_between(1, 6) : 0, f.channel,
                                               f.channels, sort >= 3 ? CUDA_ARRAY3D_LAYERED : 0},
                     f.texel_bytes);
}

static uint64_t pick_extent(uint64_t src_extent, uint64_t dst_extent, uint64_t *src_at,
                            uint64_t *dst_at) {
    const uint64_t extent = random_between(1, src_extent < dst_extent ? src_extent : dst_extent);
    *src_at = random_between(0, src_extent - extent);
    *dst_at = random_between(0, dst_extent - extent);
    return extent;
}

TEST(random_boxes_of_every_sort_of_array) {
    for (size_t round = scaled(400, 800); round > 0; round--) {
        const format f = RANDOM_PICK(formats);
        const uint64_t texel = f.texel_bytes;
        volume sides[] = {random_array(f),
                          one_in(3) ? random_array(f)
                                    : linear_new(random_between(DEVICE, POOL),
                                                 random_between(texel, 80 * texel),
                                                 random_between(1, 20), random_between(1, 6))};
        volume *src = &sides[round / WAYS % 2], *dst = &sides[1 - round / WAYS % 2];
        shape s = box(src, dst, texel, 1, 1, 1);
        pc_memcpy3d_params *p = &s.p3;
        const bool as_2d = one_in(3);
        p->width =
            pick_extent(src->row_bytes / texel, dst->row_bytes / texel, &p->src_x, &p->dst_x);
        p->height = pick_extent(src->height, dst->height, &p->src_y, &p->dst_y);
        if (!as_2d)
            p->depth = pick_extent(src->depth, dst->depth, &p->src_z, &p->dst_z);
        note("%s to %s, way %zu%s: %s", src->array ? "array" : kind_name(src->bytes.kind),
             dst->array ? "array" : kind_name(dst->bytes.kind), round % WAYS,
             as_2d ? ", as 2D" : "", shape_text(&s));
        copy_by((way)(round % WAYS), src, dst, stated(s, src, dst, as_2d));
        model_copy(dst->bytes.expected, src->bytes.expected, &s);
        volume_finish(src);
        volume_finish(dst);
    }
}

TEST(a_node_added_the_wrong_way_round_can_be_set_right) {
    for (int i = 0; i < 6; i++) {
        volume sides[] = {float_array(127, 128, 8), linear_new((memory_kind)(i / 2), 512, 128, 8)};
        volume *src = &sides[i % 2], *dst = &sides[1 - i % 2];
        const shape right = box(src, dst, 1, 508, 128, 8), wrong = box(dst, src, 1, 508, 128, 8);
        CUgraph graph = graph_set_anew(plan_of(dst, src, stated(wrong, dst, src, false)),
                                       plan_of(src, dst, stated(right, src, dst, false)));
        graph_run_once(graph, stream);
        CU(cuGraphDestroy, graph);
        model_copy(dst->bytes.expected, src->bytes.expected, &right);
        volume_finish(src);
        volume_finish(dst);
    }
}

TEST(bounds_come_from_the_descriptor_in_whole_texels) {
    volume array = float_array(64, 16, 4), linear = linear_new(DEVICE, 512, 32, 8);
    for (int i = 0; i < 10; i++) {
        const bool from_array = i % 2;
        const volume *src = from_array ? &array : &linear, *dst = from_array ? &linear : &array;
        shape s = box(src, dst, 1, 256, 16, 4);
        uint64_t *const origin[] = {from_array ? &s.p3.src_x : &s.p3.dst_x,
                                    from_array ? &s.p3.src_y : &s.p3.dst_y,
                                    from_array ? &s.p3.src_z : &s.p3.dst_z};
        if (i / 2 < 3) {
            *origin[i / 2] = i / 2 == 0 ? 4 : 1;
            EXPECT_STATUS(PC_ERR_OUT_OF_BOUNDS, copy_box(src, dst, s));
        } else {
            s.p3.width = i / 2 == 3 ? 6 : 8;
            *origin[0] = i / 2 == 3 ? 0 : 2;
            EXPECT_STATUS(PC_ERR_INVALID_VALUE, copy_box(src, dst, s));
            EXPECT_MESSAGE("texel");
        }
    }
    shape nd = shape_flip(16, 2);
    nd.nd.dst_memory = PC_MEMORY_ARRAY;
    EXPECT_STATUS(PC_ERR_INVALID_VALUE, shape_copy(array.array, linear.bytes.data, &nd, NULL));
    volume_finish(&array);
    volume_finish(&linear);
}

TEST(overlap_is_judged_by_handle_and_box) {
    volume v = float_array(64, 16, 4), other = float_array(64, 16, 4);
    shape s = box(&v, &v, 4, 32, 16, 4);
    EXPECT_OK(copy_box(&v, &v, s));
    s.p3.dst_x = 31;
    EXPECT_STATUS(PC_ERR_OVERLAP, copy_box(&v, &v, s));
    expect_volume(&v);
    s.p3.dst_x = 32;
    EXPECT_OK(copy_box(&v, &v, s));
    model_copy(v.bytes.expected, v.bytes.expected, &s);

    pc_plan *plan = plan_of(&v, &other, stated(s, &v, &other, false));
    model_copy(other.bytes.expected, v.bytes.expected, &s);
    s.p3.dst_x = 0;
    shape params = stated(s, &v, &other, false);
    EXPECT_OK(shape_add(plan, other.array, v.array, &params));
    model_copy(other.bytes.expected, v.bytes.expected, &s);
    plan_run(plan, NULL);

    params.p3.width = params.p3.height = params.p3.depth = 1;
    params.p3.dst_x = 31;
    EXPECT_OK(shape_add(plan, other.array, v.array, &params));
    EXPECT_STATUS(PC_ERR_OVERLAP, pc_plan_run(plan, NULL, &last_error));
    EXPECT(last_error.index == 2 && last_error.other_index == 1);
    pc_plan_destroy(plan);
    volume_finish(&v);
    volume_finish(&other);
}

TEST(formats_with_no_plain_texel_size_are_not_supported) {
    const CUDA_ARRAY3D_DESCRIPTOR odd[] = {{64, 64, 0, CU_AD_FORMAT_BC1_UNORM, 4, 0},
                                           {64, 64, 0, CU_AD_FORMAT_NV12, 3, 0}};
    volume linear = linear_new(DEVICE, 64, 4, 1);
    size_t made = 0;
    for (size_t i = 0; i < COUNT(odd); i++) {
        volume v = linear;
        if (driver.cuArray3DCreate(&v.array, &odd[i]) != CUDA_SUCCESS)
            continue;
        made++;
        EXPECT_STATUS(PC_ERR_NOT_SUPPORTED, copy_box(&v, &linear, box(&v, &linear, 1, 16, 4, 1)));
        EXPECT_MESSAGE("format");
        CU(cuArrayDestroy, v.array);
    }
    volume_finish(&linear);
    skip_unless(made > 0, "the driver makes no such array");
}

int main(void) {
    driver_start();
    stream = stream_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_boxes_of_every_sort_of_array),
        cmocka_unit_test(a_node_added_the_wrong_way_round_can_be_set_right),
        cmocka_unit_test(bounds_come_from_the_descriptor_in_whole_texels),
        cmocka_unit_test(overlap_is_judged_by_handle_and_box),
        cmocka_unit_test(formats_with_no_plain_texel_size_are_not_supported),
    };
    return RUN_TESTS(tests);
}
