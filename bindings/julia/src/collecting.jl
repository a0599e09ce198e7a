# Functions that have other packages give back the device memory that they cache.
const RECLAIMERS = Function[]

# Repeats an action that runs out of memory, after freeing what the program has dropped. The
# collector cannot see how large a buffer is, so by itself it may never run. Such an action has
# written and queued nothing. Call this outside any lock, since finalizers do not run under one.
function collecting(action::Function)
    reclaim() = foreach(reclaimer -> reclaimer(), RECLAIMERS)
    # A dropped plan or stream may be finalized one collection before the arrays that it held.
    for make_room in (() -> GC.gc(false), GC.gc, () -> (GC.gc(); reclaim()))
        try
            return action()
        catch error
            error isa PitchCopyError && error.status == :out_of_memory || rethrow()
        end
        make_room()
    end
    return action()
end
