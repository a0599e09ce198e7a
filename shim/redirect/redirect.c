/* For LD_AUDIT: whenever the loader looks for the CUDA driver or runtime, it gets the mock beside
 * this library. LD_PRELOAD alone is not enough, since programs also open them by a full path or as
 * libcuda.so. The loader calls these functions under its own lock. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[PATH_MAX];

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* What follows ".so" in a file of that library, or NULL. Wheels put a hash after the name. */
static const char *version_suffix(const char *path, const char *library) {
    const char *name = file_name(path);
    if (strncmp(name, library, strlen(library)) != 0)
        return NULL;
    name += strlen(library);
    if (*name == '-')
        name += 1 + strspn(name + 1, "0123456789abcdef");
    return strncmp(name, ".so", 3) == 0 && (name[3] == '.' || !name[3]) ? name + 3 : NULL;
}

static char *existing(const char *relative) {
    static char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, relative);
    return access(path, F_OK) == 0 ? path : NULL;
}

static char *runtime_of(long major) {
    char relative[80];
    snprintf(relative, sizeof relative, "cuda-%ld/libcudart.so.%ld", major, major);
    return existing(relative);
}

static char *runtime_for(const char *path, const char *suffix) {
    /* A plain libcudart.so is usually a link, whose target tells its version. */
    char target[PATH_MAX];
    if (!*suffix && strchr(path, '/') && realpath(path, target))
        suffix = version_suffix(target, "libcudart");
    if (suffix && *suffix)
        return runtime_of(strtol(suffix + 1, NULL, 10));
    char *latest = runtime_of(13);
    return latest ? latest : runtime_of(12);
}

unsigned la_version(unsigned version) {
    Dl_info self;
    if (dladdr(folder, &self))
        snprintf(folder, sizeof folder, "%.*s",
                 (int)(file_name(self.dli_fname) - self.dli_fname - 1), self.dli_fname);
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned step) {
    (void)cookie;
    char *mock = NULL;
    const char *suffix = NULL;
    if (step == LA_SER_ORIG && version_suffix(name, "libcuda"))
        mock = existing("libcuda.so.1");
    else if (step == LA_SER_ORIG && (suffix = version_suffix(name, "libcudart")))
        mock = runtime_for(name, suffix);
    return mock ? mock : (char *)name;
}
