/* The assertions that layout.c makes. */
#ifndef PITCHCOPY_ABI_LAYOUT_H
#define PITCHCOPY_ABI_LAYOUT_H

#include <pitchcopy/backend.h>

#define SIZE(type, bytes) _Static_assert(sizeof(type) == (bytes), #type " has changed size")
/* The one kind of figure that abi/refresh lets change. */
#define GROWING_SIZE(type, bytes) SIZE(type, bytes)
/* NOLINTBEGIN(bugprone-sizeof-expression): some fields are pointers. */
#define FIELD(type, name, offset, bytes)                                                           \
    _Static_assert(offsetof(type, name) == (offset) && sizeof(((type *)0)->name) == (bytes),       \
                   #type "." #name " has moved or changed size")
/* NOLINTEND(bugprone-sizeof-expression) */
#define CONSTANT(name, value) _Static_assert((name) == (value), #name " has changed")

#endif
