// Times pc_mpi_pack and pc_mpi_unpack beside MPI's own on the host, and beside pc_memcpy3d on the
// device. One rank is enough. See docs/mpi.md.
#include "harness/arguments.hpp"
#include "harness/gpu.hpp"
#include "harness/library.hpp"
#include "harness/program.hpp"

#include <pitchcopy/mpi.h>

#include <malloc.h>

#include <chrono>
#include <cstring>
#include <random>
#include <thread>

namespace pitchcopy::bench {
namespace {

constexpr int edge = 256;
constexpr uint64_t volume_bytes = uint64_t{edge} * edge * edge * sizeof(double);
constexpr uint64_t most_packed_bytes = 8'000'000;

struct Case {
    const char *name;
    MPI_Datatype type;
    std::optional<pc_memcpy3d_params> same_copy = {};

    int bytes() const {
        int size = 0;
        MPI_Type_size(type, &size);
        return size;
    }
};

// The last layer of the volume along `axis`, of which 0 is the slowest.
Case face(const char *name, int axis) {
    int sizes[] = {edge, edge, edge}, box[] = {edge, edge, edge}, starts[] = {0, 0, 0};
    box[axis] = 1;
    starts[axis] = edge - 1;
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_subarray(3, sizes, box, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);

    pc_memcpy3d_params copy{};
    copy.struct_size = sizeof copy;
    copy.element_size = sizeof(double);
    copy.width = box[2], copy.height = box[1], copy.depth = box[0];
    copy.src_x = starts[2], copy.src_y = starts[1], copy.src_z = starts[0];
    copy.src_pitch = edge * sizeof(double), copy.src_height = edge;
    copy.dst_pitch = copy.width * sizeof(double), copy.dst_height = copy.height;
    copy.src_size = volume_bytes, copy.dst_size = most_packed_bytes;
    return {name, type, copy};
}

Case vector_of_doubles(const char *name, int count, int stride) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_vector(count, 1, stride, MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    return {name, type};
}

using Job = std::function<void()>;

struct Pacing {
    int rounds = 51;
    int pause_ms = 2;
};

// Jobs take turns, each after a pause in which worker threads fall asleep, as between the steps of
// a real program. Returns their medians in microseconds.
std::vector<double> time_in_turns(const std::vector<Job> &jobs, Pacing pacing) {
    using Clock = std::chrono::steady_clock;
    std::vector<std::vector<double>> samples(jobs.size());
    for (int round = 0; round < pacing.rounds; ++round) {
        for (size_t turn = 0; turn < jobs.size(); ++turn) {
            // An untimed run first, so that no job inherits another's state of the caches.
            jobs[turn]();
            std::this_thread::sleep_for(std::chrono::milliseconds(pacing.pause_ms));
            const Clock::time_point start = Clock::now();
            jobs[turn]();
            samples[turn].push_back(
                std::chrono::duration<double, std::micro>(Clock::now() - start).count());
        }
    }
    std::vector<double> medians;
    for (std::vector<double> &times : samples) {
        std::ranges::sort(times);
        medians.push_back(times[times.size() / 2]);
    }
    return medians;
}

class Benchmark {
public:
    explicit Benchmark(Pacing pacing) : pacing_(pacing) {
        std::generate_n(reinterpret_cast<uint64_t *>(volume_.get()), volume_bytes / 8,
                        std::mt19937_64());
    }

    void pack_on_host(const Case &each) {
        const auto ours = [&](uint32_t threads) -> Job {
            return
                [&, threads] { pack(each, volume_.get(), packed_.get(), with_threads(threads)); };
        };
        const std::vector<Job> jobs{[&] { mpi_pack(each, packed_.get()); }, ours(1), ours(0)};
        for (const Job &job : jobs) {
            std::memset(packed_.get(), 0, each.bytes());
            job();
            verify(each);
        }
        print_host_row("pack", each, time_in_turns(jobs, pacing_));
    }

    void unpack_on_host(const Case &each) {
        const auto ours = [&](uint32_t threads) -> Job {
            return [&, threads] {
                int position = 0;
                const pc_options options = with_threads(threads);
                call(pc_mpi_unpack, packed_.get(), each.bytes(), &position, volume_.get(), 1,
                     each.type, &options);
            };
        };
        const Job theirs = [&] {
            int position = 0;
            MPI_Unpack(packed_.get(), each.bytes(), &position, volume_.get(), 1, each.type,
                       MPI_COMM_SELF);
        };
        const std::vector<Job> jobs{theirs, ours(1), ours(0)};
        for (const Job &job : jobs) {
            std::generate_n(reinterpret_cast<uint64_t *>(packed_.get()), each.bytes() / 8,
                            std::ref(random_));
            job();
            verify(each);
        }
        print_host_row("unpack", each, time_in_turns(jobs, pacing_));
    }

    void pack_on_device(const Gpu &gpu, const Case &each, const pc_memcpy3d_params &same_copy) {
        const Buffer volume = allocate(Memory::device, volume_bytes);
        const Buffer packed = allocate(Memory::device, most_packed_bytes);
        copy_flat(volume.get(), volume_.get(), volume_bytes, h2d_pageable, gpu.stream());
        pc_options options = with_threads(0);
        options.stream = reinterpret_cast<pc_stream>(gpu.stream());

        const std::vector<Job> jobs{
            [&] { call(pc_memcpy3d, packed.get(), volume.get(), &same_copy, &options); },
            [&] { pack(each, volume.get(), packed.get(), options); }};
        for (const Job &job : jobs) {
            driver().cuMemsetD8Async(device_pointer(packed.get()), 0, each.bytes(), gpu.stream());
            job();
            copy_flat(packed_.get(), packed.get(), each.bytes(), d2h_pageable, gpu.stream());
            gpu.wait();
            verify(each);
        }
        const std::vector<double> us = time_in_turns(jobs, pacing_);
        std::printf("%-30s %12.1f %12.1f %+12.1f\n", each.name, us[0], us[1], us[1] - us[0]);
    }

private:
    static pc_options with_threads(uint32_t threads) {
        pc_options options{};
        options.struct_size = sizeof options;
        options.max_host_threads = threads;
        return options;
    }

    static void pack(const Case &each, const void *in, void *out, const pc_options &options) {
        int position = 0;
        call(pc_mpi_pack, in, 1, each.type, out, int{most_packed_bytes}, &position, &options);
    }

    void mpi_pack(const Case &each, void *out) const {
        int position = 0;
        MPI_Pack(volume_.get(), 1, each.type, out, most_packed_bytes, &position, MPI_COMM_SELF);
    }

    // The host's packed buffer must hold what MPI packs from the host's volume.
    void verify(const Case &each) const {
        std::vector<std::byte> expected(most_packed_bytes);
        mpi_pack(each, expected.data());
        if (std::memcmp(expected.data(), packed_.get(), each.bytes()) != 0)
            throw std::runtime_error(std::string(each.name) + ": the bytes differ from MPI's");
    }

    static void print_host_row(const char *verb, const Case &each, const std::vector<double> &us) {
        std::printf("%-6s %-23s %12.1f %12.1f %12.1f %11.1fx\n", verb, each.name, us[0], us[1],
                    us[2], us[0] / us[2]);
    }

    Pacing pacing_;
    std::mt19937_64 random_{1};
    Buffer volume_ = allocate(Memory::pageable, volume_bytes);
    Buffer packed_ = allocate(Memory::pageable, most_packed_bytes);
};

// The heap that a decoded vector of 10^8 blocks and a plan of it hold. Its buffers are not touched.
void print_description_size() {
    constexpr int blocks = 100'000'000;
    constexpr MPI_Count bytes = MPI_Count{blocks} * sizeof(double);
    const auto heap = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
    const Buffer in = allocate(Memory::pageable, 2 * bytes),
                 out = allocate(Memory::pageable, bytes);
    Case vector = vector_of_doubles("", blocks, 2);
    const size_t before = heap();
    const Plan plan = new_plan();
    MPI_Count position = 0;
    call(pc_mpi_plan_add_pack, plan.get(), in.get(), 1, vector.type, out.get(), bytes, &position);
    const size_t held = heap() - before;
    std::printf("\nA vector of 10^8 blocks, decoded and in a plan, holds %zu bytes.\n", held);
    MPI_Type_free(&vector.type);
}

void run_all(Pacing pacing, bool host_only) {
    std::vector<Case> cases{face("face, contiguous", 0), face("face, rows of 2 KiB", 1),
                            face("face, single doubles", 2),
                            vector_of_doubles("10^6 doubles, stride 2", 1'000'000, 2),
                            vector_of_doubles("10^6 doubles, stride 16", 1'000'000, 16)};
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    MPI_Get_library_version(version, &length);
    std::printf("%.*s; medians of %d after pauses of %d ms, in us\n\n",
                static_cast<int>(std::strcspn(version, ",\n")), version, pacing.rounds,
                pacing.pause_ms);

    Benchmark benchmark(pacing);
    std::printf("%-30s %12s %12s %12s %12s\n", "host", "MPI", "one thread", "threads", "speed-up");
    for (const Case &each : cases)
        benchmark.pack_on_host(each);
    for (const Case &each : cases)
        benchmark.unpack_on_host(each);
    if (!host_only) {
        const Gpu gpu(0);
        std::printf("\n%s\n%-30s %12s %12s %12s\n", gpu.description().c_str(), "device",
                    "pc_memcpy3d", "pc_mpi_pack", "difference");
        for (const Case &each : cases) {
            if (each.same_copy)
                benchmark.pack_on_device(gpu, each, *each.same_copy);
        }
    }
    print_description_size();
    for (Case &each : cases)
        MPI_Type_free(&each.type);
}

} // namespace
} // namespace pitchcopy::bench

int main(int argc, char **argv) {
    using namespace pitchcopy::bench;
    return reporting_failure("pitchcopy-mpi-bench", [&] {
        Pacing pacing;
        bool host_only = false;
        Arguments arguments("pitchcopy-mpi-bench", "Times the packing of MPI datatypes.",
                            {argv + 1, argv + argc});
        arguments.count("rounds", pacing.rounds, "How often each copy is timed (51)", 1);
        arguments.count("pause-ms", pacing.pause_ms, "The pause before each timed copy (2)");
        arguments.flag("host-only", host_only, "Leave out the copies on a GPU");
        arguments.parse();
        MPI_Init(nullptr, nullptr);
        run_all(pacing, host_only);
        return MPI_Finalize();
    });
}
