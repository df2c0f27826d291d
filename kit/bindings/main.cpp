// The program behind the recipe's steps that read ELF files.
#include "../describe/describe.hpp"
#include "unicode.hpp"
#include "writers.hpp"

#include <fcntl.h>

#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace {

constexpr const char* usage =
    "usage: cuseal_bindings <library> c|rust|pyi|json <output>\n"
    "       cuseal_bindings <object> describe <glue> <request>...\n"
    "       cuseal_bindings <object> findings";

void write_file(const char* path, const std::string& content) {
  std::FILE* file = std::fopen(path, "w");
  if (file == nullptr || std::fputs(content.c_str(), file) < 0 || std::fclose(file) != 0)
    throw std::system_error(errno, std::generic_category(), path);
}

// Returns what to print.
std::string run(std::span<char* const> words) {
  using namespace cuseal;
  if (words.size() == 2 && std::string_view(words[1]) == "findings")
    return plain::findings(words[0]);
  if (words.size() >= 3 && std::string_view(words[1]) == "describe") {
    const plain::Outcome outcome = plain::describe(words[0], words.subspan(3));
    write_file(words[2], outcome.glue);
    return outcome.report;
  }
  if (words.size() != 3) throw std::invalid_argument(usage);
  write_file(words[2],
             write_bindings(words[1], bindings::read_description(open(words[0], O_RDONLY))));
  return "";
}

}  // namespace

int main(int argc, char** argv) try {
  return std::fputs(run({argv + 1, argv + argc}).c_str(), stdout) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
} catch (const cuseal::bindings::BadLibrary& error) {
  (void)std::fprintf(stderr, "%s %s\n", cuseal::bindings::printable(argv[1]).c_str(), error.what());
  return EXIT_FAILURE;
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
