#include "regions.hpp"

namespace {

pc::View<double, 3> packed(double *message, const Region &region) {
    return {message, region.cells() * sizeof(double), region.extents};
}

} // namespace

void add_pack(pc::Plan &plan, double *message, const pc::View<double, 3> &field,
              const Region &region) {
    plan.add(packed(message, region), field.subview(region.offset, region.extents));
}

void add_unpack(pc::Plan &plan, const pc::View<double, 3> &field, const Region &region,
                double *message) {
    plan.add(field.subview(region.offset, region.extents), packed(message, region));
}
