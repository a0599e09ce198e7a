#include "region.hpp"

#include "harness/library.hpp"

namespace pitchcopy::tool {
namespace {

// A default that wraps round is harmless: the library finds the same overflow, and refuses.
template <class Params>
Params common_params(const Region &region) {
    Params params = {};
    params.struct_size = sizeof params;
    params.element_size = region.element_size;
    params.width = region.width;
    params.height = region.height;
    params.src_pitch =
        region.src.pitch.value_or((region.src.x + region.width) * region.element_size);
    params.dst_pitch =
        region.dst.pitch.value_or((region.dst.x + region.width) * region.element_size);
    params.src_x = region.src.x;
    params.src_y = region.src.y;
    params.dst_x = region.dst.x;
    params.dst_y = region.dst.y;
    params.src_size = region.src.size;
    params.dst_size = region.dst.size;
    return params;
}

} // namespace

std::optional<Region> parse_with_region(bench::Arguments &arguments) {
    Region region;
    std::vector<std::string> need_width;
    const auto add = [&](const std::string &name, auto &count, const char *help) {
        arguments.count(name, count, help);
        need_width.push_back(name);
    };
    const auto add_side = [&](const std::string &prefix, RegionSide &side) {
        add(prefix + "pitch", side.pitch, "Bytes from row to row; by default no padding");
        add(prefix + "height", side.height, "Rows in a whole slice; by default no padding");
        add(prefix + "x", side.x, "Origin, in elements");
        add(prefix + "y", side.y, "Origin, in rows");
        add(prefix + "z", side.z, "Origin, in slices");
        add(prefix + "size", side.size, "Bytes in the buffer; by default enough");
    };
    arguments.heading("The copy:");
    arguments.count("width", region.width, "Elements in a row");
    add("height", region.height, "Rows; by default 1");
    add("depth", region.depth, "Slices, for a 3D copy");
    add("element-size", region.element_size, "Bytes in an element; by default 1");
    arguments.heading("Its source:");
    add_side("src-", region.src);
    arguments.heading("Its destination:");
    add_side("dst-", region.dst);
    arguments.parse();

    if (arguments.given("width"))
        return region;
    for (const std::string &name : need_width)
        if (arguments.given(name))
            arguments.refuse("--" + name + " requires --width");
    return std::nullopt;
}

pc_memcpy2d_params params_2d(const Region &region) {
    return common_params<pc_memcpy2d_params>(region);
}

pc_memcpy3d_params params_3d(const Region &region) {
    auto params = common_params<pc_memcpy3d_params>(region);
    params.depth = region.depth.value_or(1);
    params.src_height = region.src.height.value_or(region.src.y + region.height);
    params.dst_height = region.dst.height.value_or(region.dst.y + region.height);
    params.src_z = region.src.z;
    params.dst_z = region.dst.z;
    return params;
}

void check(const Region &region, pc_layout &layout) {
    layout = {};
    layout.struct_size = sizeof layout;
    if (region.is_3d()) {
        const pc_memcpy3d_params params = params_3d(region);
        bench::call(pc_check3d, &params, &layout);
    } else {
        const pc_memcpy2d_params params = params_2d(region);
        bench::call(pc_check2d, &params, &layout);
    }
}

bench::Shape shape_of(const Region &region) {
    pc_layout layout;
    check(region, layout);
    const pc_memcpy3d_params params = params_3d(region);
    return {params.width * params.element_size,
            params.height,
            params.depth,
            params.src_pitch,
            params.src_height,
            params.dst_pitch,
            params.dst_height,
            static_cast<uint64_t>(layout.src_begin),
            static_cast<uint64_t>(layout.dst_begin)};
}

} // namespace pitchcopy::tool
