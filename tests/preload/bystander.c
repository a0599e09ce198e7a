/* A program that never uses CUDA. It prints what it can observe of its process and of dlsym.
 *
 * usage: bystander [LIBRARY]    where the library is not the driver, but has one of its names */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void print_lines_with(const char *path, const char *text) {
    char line[4096];
    FILE *file = fopen(path, "r");
    while (file != NULL && fgets(line, sizeof line, file) != NULL) {
        if (strstr(line, text) != NULL)
            fputs(line, stdout);
    }
    if (file != NULL)
        fclose(file);
}

static void print_lookup(const char *where, void *handle, const char *name) {
    Dl_info found = {0};
    void *address = dlsym(handle, name);
    const int has_error = dlerror() != NULL;
    if (address != NULL)
        dladdr(address, &found);
    printf("%s in %s: %s, error %d\n", name, where, address != NULL ? found.dli_fname : "absent",
           has_error);
}

int main(int argc, char **argv) {
    const char *names[] = {"fopen", "cuserid", "cuInit", "cuMemcpyHtoD_v2", "cuGetProcAddress_v2"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        print_lookup("RTLD_DEFAULT", RTLD_DEFAULT, names[i]);
        print_lookup("RTLD_NEXT", RTLD_NEXT, names[i]);
        print_lookup("the program", dlopen(NULL, RTLD_NOW), names[i]);
        if (argc > 1)
            print_lookup("the library", dlopen(argv[1], RTLD_NOW), names[i]);
    }
    getppid();
    print_lines_with("/proc/self/status", "Threads:");
    print_lines_with("/proc/self/maps", "libpitchcopy.so");
    print_lines_with("/proc/self/maps", "libcuda.so");
}
