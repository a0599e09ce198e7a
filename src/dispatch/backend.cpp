#include "dispatch/backend.hpp"

#include "backends/host/copy.hpp"
#include "core/log.hpp"
#include "core/simplify.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace pitchcopy {
namespace {

constexpr size_t longest_name = sizeof(pc_device_info::backend) - 1;
constexpr int longest_message = sizeof(pc_error::message) - 1;

void host_copy(const pc_transfer *transfer, uint32_t max_host_threads) {
    // A version 1 plugin's transfer ends where `indexing` begins.
    Transfer simplified{};
    std::memcpy(&simplified, transfer, offsetof(Transfer, indexing));
    simplify(simplified);
    host::copy({&simplified, 1}, max_host_threads);
}

constexpr pc_services quiet_services{sizeof(pc_services), PC_VERSION, host_copy, nullptr};
constexpr pc_services logging_services{sizeof(pc_services), PC_VERSION, host_copy, log_route};

void run_init(pc_backend_init_fn init, const char *origin, pc_backend &table) {
    pc_error error;
    make_blank(error);
    const pc_status status =
        init(PC_BACKEND_ABI, logging() ? &logging_services : &quiet_services, &table, &error);
    if (status == PC_OK)
        return;
    const char *colon = error.message[0] != '\0' ? ": " : "";
    Failure refusal =
        status == PC_ERR_NOT_SUPPORTED
            ? failure(status,
                      "%s declined back-end ABI %u, the newest that this library speaks%s%.*s",
                      origin, PC_BACKEND_ABI, colon, longest_message, error.message)
            : failure(status, "pc_backend_init of %s failed with status %d%s%.*s", origin, status,
                      colon, longest_message, error.message);
    refusal.error.driver_code = error.driver_code;
    fail(refusal);
}

void check_required(bool present, const char *origin, const char *entry) {
    if (!present)
        fail(PC_ERR_INVALID_VALUE, "%s lacks the required entry %s", origin, entry);
}

} // namespace

pc_backend negotiate_table(pc_backend_init_fn init, const char *origin) {
    pc_backend filled{};
    filled.struct_size = sizeof filled;
    run_init(init, origin, filled);
    if (filled.abi != PC_BACKEND_ABI)
        fail(PC_ERR_NOT_SUPPORTED, "%s speaks back-end ABI %u, but this library offered ABI %u",
             origin, filled.abi, PC_BACKEND_ABI);
    if (filled.struct_size < PC_BACKEND_MIN_SIZE)
        fail(PC_ERR_INVALID_VALUE,
             "%s gave a short table: struct_size %u is less than the least, %u bytes", origin,
             filled.struct_size, PC_BACKEND_MIN_SIZE);

    pc_backend table{};
    const size_t known = std::min<size_t>(filled.struct_size, sizeof table);
    std::memcpy(&table, &filled, known - known % sizeof(void *));
    check_required(table.name != nullptr, origin, "name");
    check_required(table.locate != nullptr, origin, "locate");
    check_required(table.run != nullptr, origin, "run");
    if (const size_t length = strnlen(table.name, longest_name + 1);
        length == 0 || length > longest_name)
        fail(PC_ERR_INVALID_VALUE, "%s has the name \"%.64s\", which is not 1 to %zu characters",
             origin, table.name, longest_name);
    if (table.release == nullptr)
        table.compile = nullptr;
    return table;
}

Failure failure_of(const Backend &backend, pc_status status, const pc_error &error) {
    Failure result =
        error.message[0] != '\0'
            ? failure(status, "%.*s", longest_message, error.message)
            : failure(status, "the %s back end failed with status %d", backend.table.name, status);
    result.error.driver_code = error.driver_code;
    return result;
}

} // namespace pitchcopy
