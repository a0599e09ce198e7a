#include "dispatch/locate.hpp"

#include "dispatch/registry.hpp"

#include <optional>

namespace pitchcopy {
namespace {

pc_location blank_location(pc_stream stream) {
    pc_location location{};
    location.struct_size = sizeof location;
    location.stream = stream;
    return location;
}

// Of several back ends' failures, the one of greatest weight is reported.
int weight(pc_status status) {
    return status == PC_ERR_NO_DRIVER ? 0 : (status == PC_ERR_NO_DEVICE ? 1 : 2);
}

// Asks back ends about one address in turn, and remembers how those that lack it answered.
class OwnerSearch {
public:
    OwnerSearch(uint64_t address, pc_memory declared, LocateContext context)
        : address_(address), context_(context), declared_(declared) {}

    // `answer` arrives blank, and is blank again unless the address is claimed.
    bool is_claimed_by(const Backend &backend, Located &answer) {
        answer.location.stream = owns_stream(backend) ? context_.stream : 0;
        pc_error error;
        const pc_status status =
            backend.table.locate(address_, declared_, &answer.location, error_for(backend, error));
        if (status == PC_OK && answer.location.place.kind != PC_KIND_PAGEABLE) {
            answer.owner = &backend;
            return true;
        }
        answer.location = blank_location(0);
        if (status == PC_OK)
            answered_ = true;
        else
            note_failure(backend, status, error);
        return false;
    }

    // An absent driver owns nothing, which matters only where the memory must be some driver's. For
    // PC_MEMORY_AUTO a back end reports absence only once it has lost memory that it did own.
    void check_unclaimed() const {
        const bool absence_is_excused =
            declared_ == PC_MEMORY_HOST || (declared_ == PC_MEMORY_DEVICE && answered_);
        if (most_telling_ && !(absence_is_excused && means_absent(most_telling_->error.status)))
            fail(*most_telling_);
    }

private:
    // A driver crashes on another's stream, and nothing in a handle says whose it is.
    bool owns_stream(const Backend &backend) const {
        return context_.preferred != nullptr ? &backend == context_.preferred
                                             : gpu_backends().size() == 1;
    }

    [[gnu::cold]] void note_failure(const Backend &backend, pc_status status,
                                    const pc_error &error) {
        if (!most_telling_ || weight(status) > weight(most_telling_->error.status))
            most_telling_ = failure_of(backend, status, error);
    }

    uint64_t address_;
    LocateContext context_;
    pc_memory declared_;
    bool answered_ = false;
    std::optional<Failure> most_telling_;
};

} // namespace

pc_location locate_in(const Backend &backend, uint64_t address, pc_memory declared,
                      pc_stream stream) {
    pc_location location = blank_location(stream);
    call(backend, &pc_backend::locate, "locate", address, declared, &location);
    return location;
}

[[gnu::hot]] Located locate(uint64_t address, pc_memory declared, LocateContext context) {
    const Backend *preferred = context.preferred;
    OwnerSearch search(address, declared, context);
    Located answer{};
    answer.location.struct_size = sizeof answer.location;
    if (preferred != nullptr && search.is_claimed_by(*preferred, answer))
        return answer;
    for (const Backend &backend : gpu_backends()) {
        if (&backend != preferred && search.is_claimed_by(backend, answer))
            return answer;
    }
    search.check_unclaimed();
    return answer;
}

const Located &LocationCache::Recent::search(uint8_t &hint, uint64_t address, pc_memory declared,
                                             LocateContext context) {
#pragma GCC unroll 8
    for (size_t slot = 0; slot < capacity; ++slot) {
        if (mappings[slot].holds(address)) {
            hint = static_cast<uint8_t>(slot);
            return answers[slot];
        }
    }
    const Located found = locate(address, declared, context);
    const AddressRange mapping = mapping_of(found.location);
    if (!mapping.holds(address))
        return unmapped = found;
    hint = static_cast<uint8_t>(stored++ % capacity);
    mappings[hint] = {mapping.begin, mapping.end - mapping.begin};
    return answers[hint] = found;
}

} // namespace pitchcopy
