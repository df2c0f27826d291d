/* Has server.py sort its numbers, and needs no GPU itself.
 * Build: cc client.c -lcuseal -o client      Usage: client SOCKET */
#include <cuseal/cuseal.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { count = 1000000 };

static int ask_server(const char* path, const char* name) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
  const int server = socket(AF_UNIX, SOCK_STREAM, 0);
  if (server < 0) return 0;
  char reply[8];
  const int answered = connect(server, (struct sockaddr*)&address, sizeof address) == 0 &&
                       dprintf(server, "%s\n", name) > 0 && read(server, reply, sizeof reply) > 0;
  close(server);
  return answered;
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("Usage: client SOCKET\n", stderr);
    return 2;
  }
  char name[32];
  snprintf(name, sizeof name, "numbers-%d", getpid());
  const cuseal_stream cpu = {CUSEAL_CPU, 0, NULL};
  cuseal_shared_memory* segment = NULL;
  if (cuseal_shared_memory_create(cpu, name, count * sizeof(int32_t), &segment) != CUSEAL_OK) {
    fprintf(stderr, "%s\n", cuseal_last_error());
    return EXIT_FAILURE;
  }

  int32_t* numbers = cuseal_shared_memory_data(segment);
  for (int64_t i = 0; i < count; ++i) numbers[i] = (int32_t)(i * 7919 % count);
  int is_sorted = ask_server(argv[1], name);
  for (int32_t i = 0; i < count; ++i) is_sorted = is_sorted && numbers[i] == i;
  puts(is_sorted ? "A million numbers came back in order" : "The server did not sort the numbers");

  cuseal_shared_memory_release(segment);
  cuseal_shared_memory_unlink(name);
  return is_sorted ? EXIT_SUCCESS : EXIT_FAILURE;
}
