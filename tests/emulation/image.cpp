// Tells the mock which module these kernels belong to. Another build of pitchcopy may lay out its
// kernels' arguments differently, so only this build's exact image will do.
#include <cstddef>
#include <cstdint>
#include <cstring>

extern "C" const unsigned long long pitchcopy_fatbin[];

extern "C" [[gnu::visibility("default")]] int pc_emulation_recognises(const void *image) {
    struct {
        uint32_t magic;
        uint16_t version, header_bytes;
        uint64_t body_bytes;
    } header{};
    std::memcpy(&header, pitchcopy_fatbin, sizeof header);
    const auto *ours = reinterpret_cast<const unsigned char *>(pitchcopy_fatbin);
    const auto *theirs = static_cast<const unsigned char *>(image);
    // Byte by byte, since a different image may be shorter.
    for (size_t i = 0; i < header.header_bytes + header.body_bytes; ++i)
        if (ours[i] != theirs[i])
            return 0;
    return 1;
}
