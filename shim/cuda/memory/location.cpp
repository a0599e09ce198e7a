#include "memory/location.hpp"

#include "devices/context.hpp"

namespace mock {

Location checked_location(const CUmemLocation &location) {
    switch (static_cast<int>(location.type)) {
    case device_type:
        return checked_device(location.id);
    case host_numa_type:
        if (location.id != 0)
            invalid("there is no NUMA node %d: the mock's host has only node 0", location.id);
        return the_host;
    case host_type:
        return the_host;
    default:
        invalid("location type %d is not a device, the host or a NUMA node", location.type);
    }
}

void grant(Grants &grants, Location home, const CUmemAccessDesc *list, size_t count) {
    if (!list || count == 0)
        invalid("the list of access descriptors is empty");
    Grants next = grants;
    for (size_t i = 0; i < count; ++i) {
        const unsigned flags = list[i].flags;
        if (flags != no_access && flags != read_only && flags != read_write)
            invalid("access flags %u are not 0, 1 or 3", flags);
        const Location user = checked_location(list[i].location);
        if (user == the_host && home != the_host)
            refuse(CUDA_ERROR_NOT_SUPPORTED, "the host cannot be given access to device memory");
        next[user] = static_cast<Access>(flags);
    }
    grants = next;
}

} // namespace mock
