/* Usage: run_plugins TEXT path/to/first.plugin path/to/second.plugin ... */
#include "plugin.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  int failed = 0;
  for (int i = 2; i < argc; ++i) {
    /* Even in the global scope, one plugin's cuseal cannot take the place of another's. */
    void* plugin = dlopen(argv[i], RTLD_NOW | RTLD_GLOBAL);
    void* run = plugin == NULL ? NULL : dlsym(plugin, "plugin_run");
    if (run == NULL) {
      puts(dlerror());
      return 1;
    }
    char answer[1024];
    int (*typed_run)(const char*, char*, size_t) = NULL;
    memcpy((void*)&typed_run, (void*)&run, sizeof run);
    failed |= typed_run(argv[1], answer, sizeof answer);
    puts(answer);
  }
  return failed;
}
