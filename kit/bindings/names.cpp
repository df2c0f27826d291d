#include "names.hpp"

#include <string>
#include <string_view>

namespace cuseal::bindings {
namespace {

// Keywords, common macros, and the names that the generated code itself uses.
std::string_view reserved_in(Language language) {
  if (language == Language::c) {
    return " stream I NULL alignas alignof and and_eq asm auto bitand bitor bool break case catch "
           "char char8_t char16_t char32_t class co_await co_return co_yield compl complex concept "
           "const const_cast consteval constexpr constinit continue decltype default delete do "
           "double dynamic_cast else enum errno explicit export extern false float for friend goto "
           "if inline int linux long mutable namespace new noexcept not not_eq nullptr operator or "
           "or_eq private protected public register reinterpret_cast requires restrict return "
           "short signed sizeof static static_assert static_cast struct switch template this "
           "thread_local throw true try typedef typeid typename typeof union unix unsigned using "
           "virtual void volatile wchar_t while xor xor_eq ";
  }
  if (language == Language::rust) {
    return " stream _ Err None Ok Self Some abstract as async await become box break const "
           "continue crate do dyn else enum extern false final fn for gen if impl in let loop "
           "macro match mod move mut override priv pub ref return self static struct super trait "
           "true try type typeof unsafe unsized use virtual where while yield ";
  }
  return " stream False None True and as assert async await break class continue def del elif "
         "else except finally for from global if import in is lambda nonlocal not or pass raise "
         "return try while with yield ";
}

template <class Named>
void rename(std::vector<Named>& items, std::string taken) {
  const auto is_taken = [&](const std::string& name) {
    return taken.find(" " + name + " ") != std::string::npos;
  };
  std::vector<std::string*> clashing;
  for (Named& item : items) {
    if (is_taken(item.name)) clashing.push_back(&item.name);
    taken += item.name + " ";
  }
  for (std::string* name : clashing) {
    while (is_taken(*name)) *name += "_";
    taken += *name + " ";
  }
}

}  // namespace

std::vector<Function> renamed_for(Language language, std::vector<Function> functions) {
  const std::string reserved(reserved_in(language));
  for (Function& function : functions) rename(function.parameters, reserved);
  rename(functions, reserved);
  return functions;
}

}  // namespace cuseal::bindings
