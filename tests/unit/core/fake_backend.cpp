#include "fake_backend.hpp"

#include "backends/cuda/backend.hpp"

#include <cstdio>
#include <mutex>
#include <utility>

#include <pthread.h>

namespace pitchcopy::test {

Fake cuda_fake, plugin_fake;

namespace {

std::mutex records;
const pc_services *lent;
uint64_t next_address = uint64_t{1} << 50;
uint64_t next_identity = 1;

pc_location fresh(pc_kind kind, uint64_t bytes, uint32_t access) {
    auto location = sized<pc_location>();
    location.place = {kind, access, 0, 0, next_address, next_address + bytes, next_identity++, {}};
    next_address += uint64_t{1} << 36;
    return location;
}

pc_location *find(Fake &fake, uint64_t address) {
    for (pc_location &each : fake.memory) {
        const bool piece = each.mapped_end != 0;
        if (address >= (piece ? each.mapped_begin : each.place.begin) &&
            address < (piece ? each.mapped_end : each.place.end))
            return &each;
    }
    return nullptr;
}

pc_status report(pc_status status, pc_error *out) {
    if (status != PC_OK) {
        std::snprintf(out->message, sizeof out->message, "the fake says %d", status);
        out->driver_code = 700;
    }
    return status;
}

template <Fake &fake>
struct Entries {
    static pc_status locate(uint64_t address, pc_memory declared, pc_location *location,
                            pc_error *out) {
        const std::lock_guard held(records);
        ++fake.locates;
        fake.locating_stream = location->stream;
        if (fake.absence != PC_OK) {
            const bool matters =
                declared == PC_MEMORY_AUTO ? fake.lost : declared != PC_MEMORY_HOST;
            return report(matters ? fake.absence : PC_OK, out);
        }
        if (const pc_location *found = find(fake, address))
            *location = *found;
        return PC_OK;
    }

    static pc_status run(const pc_job *job, pc_error *out) {
        const std::lock_guard held(records);
        ++fake.jobs;
        fake.transfers.assign(job->transfers, job->transfers + job->count);
        fake.copies.clear();
        for (const Transfer &each : fake.transfers) {
            for (uint64_t copy = 0; copy < each.count; ++copy)
                fake.copies.push_back(
                    {address_of_copy(each.dst, copy), address_of_copy(each.src, copy)});
        }
        fake.options = *job->options;
        fake.job_flags = job->flags;
        if (job->count != 0 && job->transfers->indexing != nullptr)
            fake.indexing = *job->transfers->indexing;
        fake.compiled = job->compiled != nullptr;
        int state = 0;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
        fake.cancellable = state == PTHREAD_CANCEL_ENABLE;
        return report(std::exchange(fake.next_failure, PC_OK), out);
    }

    static pc_status device_count(int32_t *count, pc_error *out) {
        *count = fake.devices;
        return report(fake.absence, out);
    }

    static pc_status device_info(int32_t device, pc_device_info *info, pc_error *) {
        std::snprintf(info->name, sizeof info->name, "fake %d", device);
        return PC_OK;
    }

    static void fill(pc_backend &table, const char *name) {
        table.abi = PC_BACKEND_ABI;
        table.name = name;
        table.locate = locate;
        table.run = run;
        table.device_count = device_count;
        table.device_info = device_info;
    }
};

// The state is the job's transfers, so that a release that comes after they have moved or changed
// is seen.
struct Compiled {
    const Transfer *transfers;
    uint64_t first_count;
};

pc_status compile(const pc_job *job, void **compiled, pc_error *out) {
    const std::lock_guard held(records);
    if (cuda_fake.next_failure != PC_OK)
        return report(std::exchange(cuda_fake.next_failure, PC_OK), out);
    ++cuda_fake.compiles;
    *compiled = new Compiled{job->transfers, job->transfers->count};
    return PC_OK;
}

void release(void *compiled) {
    const std::lock_guard held(records);
    const auto *state = static_cast<Compiled *>(compiled);
    cuda_fake.releases += state->transfers->count == state->first_count ? 1 : 0;
    delete state;
}

pc_status note_device(int32_t device) {
    cuda_fake.device = device;
    return PC_OK;
}

void fill_cuda(pc_backend &table) {
    using Cuda = Entries<cuda_fake>;
    Cuda::fill(table, "cuda");
    table.features = PC_FEATURE_INDEXING | PC_FEATURE_OVERLAP | PC_FEATURE_DEFERRED;
    table.compile = compile;
    table.release = release;
    table.graph_add = [](pc_graph_node *node, pc_graph graph, const pc_graph_node *, size_t,
                         const pc_job *job, pc_error *out) {
        *node = reinterpret_cast<pc_graph_node>(graph);
        return Cuda::run(job, out);
    };
    table.graph_set = [](pc_graph_exec, pc_graph_node, const pc_job *job, pc_error *out) {
        return Cuda::run(job, out);
    };
    table.alloc = [](void **pointer, uint64_t *, uint64_t row_bytes, uint64_t count, pc_memory,
                     int32_t device, pc_error *) {
        *pointer = at(cuda_fake.allocate(PC_KIND_DEVICE, row_bytes * count));
        return note_device(device);
    };
    table.free = [](void *, const pc_place *place, pc_error *) {
        cuda_fake.freed = place->begin;
        return PC_OK;
    };
    table.stream_synchronize = [](pc_stream, int32_t device, pc_error *) {
        return note_device(device);
    };
    table.describe = [](char *text, size_t capacity) {
        std::snprintf(text, capacity, "driver: fake");
    };
}

} // namespace

uint64_t Fake::allocate(pc_kind kind, uint64_t bytes, uint32_t access) {
    return memory.emplace_back(fresh(kind, bytes, access)).place.begin;
}

uint64_t Fake::make_array(uint32_t texel_bytes, uint64_t width, uint64_t height, uint64_t depth) {
    pc_location &array = memory.emplace_back(fresh(PC_KIND_ARRAY, 1, read_write));
    array.texel_bytes = texel_bytes;
    array.array_extent[0] = width;
    array.array_extent[1] = height;
    array.array_extent[2] = depth;
    return array.place.begin;
}

uint64_t Fake::reserve(const char *pieces, uint64_t piece_bytes) {
    const pc_location range = fresh(PC_KIND_UNMAPPED, std::strlen(pieces) * piece_bytes, 0);
    for (uint64_t index = 0; pieces[index] != '\0'; ++index) {
        if (pieces[index] == '.')
            continue;
        pc_location &piece = memory.emplace_back(range);
        piece.place.kind = PC_KIND_DEVICE;
        piece.place.identity = next_identity++;
        piece.place.access =
            pieces[index] == 'w' ? read_write : (pieces[index] == 'r' ? PC_ACCESS_READ : 0);
        piece.mapped_begin = range.place.begin + index * piece_bytes;
        piece.mapped_end = piece.mapped_begin + piece_bytes;
    }
    return memory.emplace_back(range).place.begin;
}

pc_location &Fake::holding(uint64_t address) {
    return *find(*this, address);
}

pc_status plugin_init(uint32_t, const pc_services *, pc_backend *table, pc_error *) {
    Entries<plugin_fake>::fill(*table, "plugin");
    return PC_OK;
}

int reset_fakes(void **) {
    cuda_fake = {};
    plugin_fake = {};
    return 0;
}

const pc_services &lent_services() {
    return *lent;
}

} // namespace pitchcopy::test

pc_status pitchcopy::cuda::init(uint32_t, const pc_services *services, pc_backend *table,
                                pc_error *) {
    test::lent = services;
    test::fill_cuda(*table);
    return PC_OK;
}
