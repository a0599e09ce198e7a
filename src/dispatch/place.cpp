#include "dispatch/place.hpp"

#include "core/footprint.hpp"
#include "core/log.hpp"

#include <cinttypes>
#include <map>

namespace pitchcopy {
namespace {

[[noreturn, gnu::cold]] void refuse_kind(const Region &region, pc_kind kind) {
    const Role &role = *region.role;
    if (kind == PC_KIND_PAGEABLE)
        fail(PC_ERR_INVALID_VALUE,
             "%s_memory is PC_MEMORY_DEVICE, but the %s 0x%" PRIx64
             " is in no device allocation: it is pageable, or has been freed",
             role.field, role.noun, region.pointer);
    fail(PC_ERR_INVALID_VALUE, "%s_memory is %s, but the %s 0x%" PRIx64 " is %s memory", role.field,
         kind == PC_KIND_PINNED ? "PC_MEMORY_DEVICE" : "PC_MEMORY_HOST", role.noun, region.pointer,
         kind_name(kind));
}

void check_kind(const Region &region, pc_kind kind) {
    if (!is_as_declared(kind, region.memory))
        refuse_kind(region, kind);
}

[[noreturn, gnu::cold]] void refuse_access(const Region &region, const Place &place, uint64_t copy,
                                           uint64_t address) {
    region.refuse(copy, failure(PC_ERR_INVALID_VALUE, "%s: the %s at 0x%" PRIx64 " %s",
                                region.role->field, region.role->noun, address,
                                place.access == PC_ACCESS_READ
                                    ? "is read-only"
                                    : "lies in a mapping that grants no such access"));
}

void check_access(const Region &region, const Place &place, uint64_t copy, uint64_t address) {
    if ((place.access & region.role->access) == 0)
        refuse_access(region, place, copy, address);
}

[[noreturn, gnu::cold]] void refuse_bounds(const Region &region, const Place &place) {
    const OutOfBounds outside =
        region.first_outside(Wide{place.begin} - region.pointer, Wide{place.end} - region.pointer);
    const Wide below = Wide{place.begin} - (region.pointer + outside.begin);
    const Wide past = region.pointer + outside.end - place.end;
    region.refuse(
        outside.copy,
        failure(PC_ERR_OUT_OF_BOUNDS,
                "%s: the %s %s %" PRIu64 " bytes %s its %s %s: it covers bytes %" PRId64
                " to %" PRIu64 " of %" PRIu64,
                region.role->field, region.role->noun, below > 0 ? "begins" : "ends",
                static_cast<uint64_t>(below > 0 ? below : past), below > 0 ? "before" : "past",
                place.kind == PC_KIND_UNMAPPED ? "reserved" : kind_name(place.kind),
                place.kind == PC_KIND_UNMAPPED ? "range" : "allocation", saturated_offset(-below),
                static_cast<uint64_t>(past + (place.end - place.begin)), place.end - place.begin));
}

// Visits the mappings that a region touches in a range that is mapped piece by piece.
class MappingWalk {
public:
    MappingWalk(const Located &at_pointer, const Region &region, std::vector<AllocationUse> *uses)
        : at_pointer_(at_pointer), region_(region), uses_(uses) {}

    Place through(const Footprint &footprint, uint64_t copies) {
        for (uint64_t copy = 0; copy < copies; ++copy) {
            const uint64_t first = region_.pointer + static_cast<uint64_t>(region_.touched.begin) +
                                   region_.offset(copy);
            for (uint64_t position = 0; position < footprint.span();)
                position = footprint.next_touched(enter(first + position, copy).end - first);
        }
        return place_;
    }

private:
    AddressRange enter(uint64_t address, uint64_t copy) {
        if (latest_.holds(address))
            return latest_;
        const auto known = visited_.upper_bound(address);
        if (known != visited_.end() && known->second.holds(address))
            return latest_ = known->second;
        latest_ = check_mapping(address, copy);
        // One copy meets its mappings in order, so it need not allocate to remember them.
        if (!region_.offsets.empty())
            visited_.emplace(latest_.end, latest_);
        return latest_;
    }

    AddressRange check_mapping(uint64_t address, uint64_t copy) {
        const Role &role = *region_.role;
        const pc_location location = mapping_of(at_pointer_.location).holds(address)
                                         ? at_pointer_.location
                                         : locate_in(*at_pointer_.owner, address, region_.memory,
                                                     at_pointer_.location.stream);
        const AddressRange mapping = mapping_of(location);
        if (!mapping.holds(address))
            region_.refuse(copy, failure(PC_ERR_OUT_OF_BOUNDS,
                                         "%s: the %s touches 0x%" PRIx64 ", byte %" PRIu64
                                         " of its reserved range, which is not mapped",
                                         role.field, role.noun, address,
                                         address - at_pointer_.location.place.begin));
        check_kind(region_, location.place.kind);
        check_access(region_, location.place, copy, address);
        if (place_.kind == PC_KIND_PAGEABLE)
            place_ = location.place;
        if (location.place.kind != place_.kind || location.place.device != place_.device)
            region_.refuse(copy,
                           failure(PC_ERR_NOT_SUPPORTED,
                                   "%s: the %s spans %s memory of device %d and %s memory of "
                                   "device %d; copy each part by itself",
                                   role.field, role.noun, kind_name(place_.kind), place_.device,
                                   kind_name(location.place.kind), location.place.device));
        place_.access &= location.place.access;
        if (uses_ != nullptr)
            uses_->push_back({mapping.begin, location, &role, copy});
        return mapping;
    }

    const Located &at_pointer_;
    const Region &region_;
    std::vector<AllocationUse> *uses_;
    Place place_{};
    AddressRange latest_{};
    std::map<uint64_t, AddressRange> visited_; // by end
};

[[gnu::noinline]] Place walk_mappings(const Region &region, const Transfer &shape, const Side &side,
                                      const Located &found, std::vector<AllocationUse> *uses) {
    return MappingWalk(found, region, uses)
        .through(Footprint(shape, side), std::max<uint64_t>(region.offsets.size(), 1));
}

[[gnu::hot]] const Backend *place_found(const Region &region, const Transfer &shape, Side &side,
                                        const Located &found, std::vector<AllocationUse> *uses) {
    if (found.owner == nullptr) {
        check_kind(region, PC_KIND_PAGEABLE);
        return nullptr;
    }

    const Place &place = found.location.place;
    const AddressRange whole{place.begin, place.end};
    const AddressRange mapping = mapping_of(found.location);
    if (mapping.holds(region.range())) [[likely]] {
        check_kind(region, place.kind);
        check_access(region, place, 0, region.pointer);
        side.place = place;
        if (uses != nullptr)
            uses->push_back({mapping.begin, found.location, region.role, 0});
        return found.owner;
    }
    if (whole.holds(region.range())) {
        side.place = walk_mappings(region, shape, side, found, uses);
        return found.owner;
    }

    if (mapping == whole)
        check_kind(region, place.kind);
    // A range pinned by cuMemHostRegister may be part of a larger buffer. If the caller has stated
    // that buffer's size, a region that leaves the pinned range is copied as pageable memory.
    if (place.kind != PC_KIND_PINNED || mapping != whole || region.size == PC_SIZE_UNKNOWN)
        refuse_bounds(region, place);
    check_access(region, place, 0, region.pointer);
    return nullptr;
}

void check_array_box(const Transfer &transfer, const Role &role, const Side &side,
                     const pc_location &array) {
    const uint64_t texel = array.texel_bytes;
    if (side.origin[0] % texel != 0 || transfer.row_bytes % texel != 0)
        fail(PC_ERR_INVALID_VALUE,
             "%s_x (%" PRIu64 " bytes) and width (%" PRIu64
             " bytes) must come to whole texels of the %s array, which have %" PRIu64 " bytes",
             role.field, side.origin[0], transfer.row_bytes, role.noun, texel);

    const struct {
        char axis;
        const char *extent_field, *unit;
        uint64_t origin, extent, limit;
    } axes[] = {
        {'x', "width", "texels", side.origin[0] / texel, transfer.row_bytes / texel,
         array.array_extent[0]},
        {'y', "height", "rows", side.origin[1], transfer.extent[0], array.array_extent[1]},
        {'z', "depth", "slices", side.origin[2], transfer.extent[1], array.array_extent[2]},
    };
    for (const auto &each : axes) {
        if (each.origin + each.extent > each.limit)
            fail(PC_ERR_OUT_OF_BOUNDS,
                 "%s_%c + %s come to %" PRIu64 " + %" PRIu64 " %s, but the %s array has %" PRIu64,
                 role.field, each.axis, each.extent_field, each.origin, each.extent, each.unit,
                 role.noun, each.limit);
    }
}

[[gnu::noinline]] const Backend *place_array(const Transfer &transfer, const Role &role, Side &side,
                                             const Backend &backend,
                                             std::vector<AllocationUse> *uses) {
    const pc_location array = locate_in(backend, side.address, PC_MEMORY_ARRAY, 0);
    if (array.place.kind != PC_KIND_ARRAY || array.texel_bytes == 0)
        fail(PC_ERR_INVALID_VALUE,
             "%s_memory is PC_MEMORY_ARRAY, but 0x%" PRIx64 " is no array of the %s back end",
             role.field, side.address, backend.table.name);
    check_array_box(transfer, role, side, array);
    side.place = array.place;
    if (uses != nullptr)
        uses->push_back({side.address, array, &role, 0});
    return &backend;
}

} // namespace

[[gnu::hot]] const Backend *place_linear(const Region &region, const Transfer &shape, Side &side,
                                         const Placement &placement) {
    const auto &[context, uses, cache] = placement;
    if (cache == nullptr)
        return place_found(region, shape, side, locate(region.pointer, region.memory, context),
                           uses);
    return place_found(region, shape, side,
                       cache->find(region.pointer, *region.role, region.memory, context), uses);
}

[[gnu::hot]] Owners place(Request &request, const Placement &placement) {
    Transfer &transfer = request.transfer;
    Owners owners{};
    if (!is_array(transfer.src))
        owners.src = place_linear(request.src, transfer, transfer.src, placement);
    if (!is_array(transfer.dst))
        owners.dst = place_linear(request.dst, transfer, transfer.dst, placement);
    if (!has_array(transfer))
        return owners;

    // A handle says nothing of its owner, and a driver may crash on another's.
    const Backend *other_side = owners.src != nullptr ? owners.src : owners.dst;
    const Backend *chosen =
        placement.context.preferred != nullptr ? placement.context.preferred : other_side;
    const Backend &backend = chosen != nullptr ? *chosen : cuda_backend();
    if (is_array(transfer.src))
        owners.src = place_array(transfer, source, transfer.src, backend, placement.uses);
    if (is_array(transfer.dst))
        owners.dst = place_array(transfer, destination, transfer.dst, backend, placement.uses);
    return owners;
}

} // namespace pitchcopy
