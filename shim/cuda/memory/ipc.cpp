#include "memory/ipc.hpp"

#include "calls/api.hpp"
#include "calls/lock.hpp"
#include "memory/allocation.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <string>
#include <sys/stat.h>
#include <unistd.h>

namespace mock {
namespace {

struct IpcHandle {
    IpcKind kind;
    int32_t process, file;
    uint32_t unused;
    uint64_t device, inode; // of the file, whose descriptor may since have gone to another
};

// A context that opens a handle again gets the same addresses.
struct Opened {
    uint64_t address = 0, id = 0, count = 0;
};
using OpenedHandles = std::map<std::pair<uint64_t, std::string>, Opened>;

bool is_open(const Opened &opened) {
    const Allocation *memory = allocation_at(opened.address);
    return memory && memory->id == opened.id;
}

} // namespace

void export_storage(Storage &storage, IpcKind kind, IpcBytes handle) {
    const int file = storage.share();
    struct stat status {};
    fstat(file, &status);
    const IpcHandle made{kind, getpid(), file, 0, status.st_dev, status.st_ino};
    std::memset(handle.data(), 0, handle.size());
    std::memcpy(handle.data(), &made, sizeof made);
}

shared_ptr<Storage> import_storage(IpcKind kind, IpcBytes handle) {
    IpcHandle given{};
    std::memcpy(&given, handle.data(), sizeof given);
    if (given.kind != kind)
        invalid("the mock did not make this handle, or made it for another kind of object");
    if (given.process == getpid())
        refuse(CUDA_ERROR_INVALID_CONTEXT, "a process cannot open its own handle");
    char path[64];
    std::snprintf(path, sizeof path, "/proc/%d/fd/%d", given.process, given.file);
    struct stat status {};
    if (stat(path, &status) != 0 || status.st_dev != given.device || status.st_ino != given.inode)
        refuse(CUDA_ERROR_INVALID_HANDLE, "process %d has ended, or freed what it exported",
               given.process);
    const int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        refuse(CUDA_ERROR_MAP_FAILED, "cannot open %s: %s", path, std::strerror(errno));
    return std::make_shared<Storage>(file, status.st_size);
}

void api::cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address) {
    current_context();
    const Allocation *memory = allocation_at(address);
    if (!memory || memory->kind != Kind::device)
        invalid("%#llx did not come from cuMemAlloc or cuMemAllocPitch", address);
    export_storage(*memory->storage, IpcKind::memory, required(handle).reserved);
}

void api::cuIpcOpenMemHandle_v2(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags) {
    const auto context = current_context();
    required(address);
    allow_flags(flags, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    OpenedHandles &all = immortal<OpenedHandles>();
    std::erase_if(all, [](const auto &entry) { return !is_open(entry.second); });
    Opened &opened = all[{context->id, std::string(handle.reserved, sizeof handle.reserved)}];
    if (opened.count == 0) {
        auto made = std::make_unique<Allocation>();
        made->kind = Kind::imported;
        made->storage = import_storage(IpcKind::memory, handle.reserved);
        made->size = made->storage->size();
        made->device = context->device;
        made->context = context;
        made->range = reserve(round_up(made->size, granule), granule).range;
        opened.address = made->begin = made->range->begin();
        opened.id = add_allocation(std::move(made)).id;
    }
    ++opened.count;
    *address = opened.address;
}

void api::cuIpcCloseMemHandle(CUdeviceptr address) {
    for (auto &[key, opened] : immortal<OpenedHandles>())
        if (opened.address == address && opened.count != 0 && is_open(opened)) {
            if (--opened.count == 0)
                finish_users_and_remove(allocation_starting_at(address));
            return;
        }
    invalid("%#llx did not come from cuIpcOpenMemHandle", address);
}

} // namespace mock
