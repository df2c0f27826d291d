/* What the host asks of a plugin. It knows nothing of cuseal or of CUDA. */
#ifndef PLUGIN_H
#define PLUGIN_H

#include <stddef.h>

/* Writes one line about `text` into `answer`. Returns 0, or 1 if that line is an error. */
int plugin_run(const char* text, char* answer, size_t answer_size);

#endif
