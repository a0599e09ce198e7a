// Calls a plugin directly, in the part of a later library: one with a larger table, larger
// transfers and a newer ABI.
#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "shape.hpp"

namespace conformance {
namespace {

void host_copy(const pc_transfer *transfer, uint32_t) {
    Shape shape{};
    shape.params.element_size = transfer->row_bytes;
    shape.params.rank = transfer->rank;
    std::copy_n(transfer->extent, transfer->rank, shape.params.extent);
    std::copy_n(transfer->dst.stride, transfer->rank, shape.params.dst_stride);
    std::copy_n(transfer->src.stride, transfer->rank, shape.params.src_stride);
    for (uint64_t i = 0; i < transfer->count; ++i) {
        const auto start = [i](const pc_side &side) {
            return side.address + (side.offsets ? side.offsets[i] : 0);
        };
        shape.apply(reinterpret_cast<unsigned char *>(start(transfer->dst)),
                    reinterpret_cast<unsigned char *>(start(transfer->src)));
    }
}

constexpr pc_services services{sizeof(pc_services), PC_VERSION, host_copy, nullptr};

template <typename Struct>
struct Grown {
    Struct known;
    uint64_t later[8];
};

pc_status init(pc_backend_init_fn function, uint32_t abi, Grown<pc_backend> &table,
               pc_error *error) {
    table = {};
    table.known.struct_size = sizeof table;
    return function(abi, &services, &table.known, error);
}

pc_backend accepted_table(pc_backend_init_fn function) {
    Grown<pc_backend> table{};
    EXPECT_OK(init, function, PC_BACKEND_ABI, table);
    const uint32_t size = table.known.struct_size;
    expect(PC_BACKEND_MIN_SIZE <= size && size <= sizeof(pc_backend),
           "struct_size is " + std::to_string(size) + ", not the bytes that the plugin knows");
    expect(table.known.abi == PC_BACKEND_ABI, "abi is not the version that was accepted");
    const auto *bytes = reinterpret_cast<const unsigned char *>(&table);
    expect(std::all_of(bytes + size, bytes + sizeof table, [](int byte) { return byte == 0; }),
           "the table was written past struct_size");
    const pc_backend &known = table.known;
    expect(known.name && known.name[0] && std::strlen(known.name) < 32,
           "name must have 1 to 31 characters");
    expect(known.locate && known.run, "locate and run are required");
    return known;
}

void newer_abi_is_declined(pc_backend_init_fn function) {
    Grown<pc_backend> table{};
    pc_error error{};
    expect(init(function, PC_BACKEND_ABI + 1000, table, &error) == PC_ERR_NOT_SUPPORTED,
           "init must give PC_ERR_NOT_SUPPORTED for an ABI that it does not know");
}

void entries_come_together(const pc_backend &table) {
    expect(!table.compile == !table.release, "compile and release go together");
    expect(!table.alloc == !table.free, "alloc and free go together");
    expect(!table.device_count == !table.device_info, "device_count and device_info go together");
    expect(!table.stream_create || (table.stream_synchronize && table.stream_destroy),
           "stream_create needs stream_synchronize and stream_destroy");
    expect(table.graph_add || !table.graph_set, "graph_set needs graph_add");
}

pc_place place_of(const pc_backend &table, const void *pointer) {
    pc_location location{};
    location.struct_size = sizeof location;
    EXPECT_OK(table.locate, reinterpret_cast<uintptr_t>(pointer), PC_MEMORY_AUTO, &location);
    return location.place;
}

void foreign_memory_is_left_alone(const pc_backend &table) {
    const Bytes heap(64);
    const pc_place nowhere{};
    for (const void *pointer :
         {static_cast<const void *>(heap.data()), static_cast<const void *>(&heap),
          static_cast<const void *>(&services)}) {
        const pc_place place = place_of(table, pointer);
        expect(std::memcmp(&place, &nowhere, sizeof place) == 0, "pageable memory was claimed");
    }
}

void description_fits(const pc_backend &table) {
    if (!table.describe)
        throw Skipped("no describe entry");
    std::string text(1024, '#');
    table.describe(text.data(), 3);
    expect(text.find('\0') < 3 && text.find_first_not_of('#', 3) == std::string::npos,
           "the text does not end within its capacity");
}

// Memory on the plugin's device 0.
class Allocation {
public:
    Allocation(const pc_backend &table, size_t size) : table_(table) {
        int32_t devices = 0;
        pc_error error{};
        if (!table.alloc || !table.free || !table.device_count ||
            table.device_count(&devices, &error) != PC_OK || devices == 0)
            throw Skipped("no device memory");
        EXPECT_OK(table.alloc, &pointer_, nullptr, size, 1, PC_MEMORY_DEVICE, 0);
        place = place_of(table, pointer_);
    }
    Allocation(const Allocation &) = delete;
    ~Allocation() {
        pc_error error{};
        table_.free(pointer_, &place, &error);
    }

    unsigned char *data() const { return static_cast<unsigned char *>(pointer_); }

    pc_place place{};

private:
    const pc_backend &table_;
    void *pointer_ = nullptr;
};

void places_are_consistent(const pc_backend &table) {
    constexpr size_t size = 1001;
    pc_place first{};
    {
        const Allocation memory(table, size);
        first = memory.place;
        const pc_place last = place_of(table, memory.data() + size - 1);
        expect(first.begin == reinterpret_cast<uintptr_t>(memory.data()) &&
                   first.end == first.begin + size,
               "begin and end are not those of the allocation");
        expect(first.device == 0, "device is not the back end's own ordinal");
        expect(std::memcmp(&first, &last, sizeof first) == 0,
               "the first and last bytes of an allocation have different places");
    }
    const Allocation next(table, size);
    expect(next.place.begin != first.begin || first.identity == 0 ||
               next.place.identity != first.identity,
           "a later allocation at the same address has the same identity");
}

void transfers_may_grow(const pc_backend &table) {
    constexpr size_t half = 100;
    const Allocation memory(table, 2 * half);
    Random random(31);
    Bytes sent = random_bytes(2 * half, random), back(sent.size());
    const pc_options options = Target{}.options();
    for (const bool upload : {true, false}) {
        Grown<pc_transfer> transfers[2] = {};
        for (size_t i = 0; i < 2; ++i) {
            pc_transfer &transfer = transfers[i].known;
            pc_side &device = upload ? transfer.dst : transfer.src;
            pc_side &host = upload ? transfer.src : transfer.dst;
            transfer.form = PC_FORM_2D;
            transfer.row_bytes = half;
            transfer.count = 1;
            device.address = memory.place.begin + i * half;
            device.place = memory.place;
            host.address = reinterpret_cast<uintptr_t>(&(upload ? sent : back)[i * half]);
        }
        const pc_job job{sizeof job, sizeof transfers[0], &transfers[0].known, 2, &options, nullptr,
                         0};
        EXPECT_OK(table.run, &job);
    }
    expect_equal(back, sent, "with transfer_size above sizeof(pc_transfer)");
}

} // namespace

std::string check_table(Report &report, const char *path) {
    pc_backend_init_fn function = nullptr;
    pc_backend table{};
    report.check("init fills a larger table", [&] {
        void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
        expect(library != nullptr, library ? "" : dlerror());
        function = reinterpret_cast<pc_backend_init_fn>(dlsym(library, "pc_backend_init"));
        expect(function != nullptr, "pc_backend_init is not exported");
        table = accepted_table(function);
    });
    if (!table.name)
        return "";

    report.check("init declines a newer ABI", [&] { newer_abi_is_declined(function); });
    report.check("init may be repeated", [&] {
        const pc_backend again = accepted_table(function);
        expect(std::memcmp(&again, &table, sizeof table) == 0, "the second table differs");
    });
    report.check("entries come together", [&] { entries_come_together(table); });
    report.check("locate leaves other memory alone", [&] { foreign_memory_is_left_alone(table); });
    report.check("a description fits its buffer", [&] { description_fits(table); });
    report.check("locate gives one place an allocation", [&] { places_are_consistent(table); });
    report.check("run takes larger transfers", [&] { transfers_may_grow(table); });
    return table.name;
}

} // namespace conformance
