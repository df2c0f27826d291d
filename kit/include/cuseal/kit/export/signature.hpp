// The entry, the typed C function and the note of an export, all derived from its C++ type.
#pragma once

#include <cuseal/kit/export/parameters.hpp>
#include <cuseal/kit/export/results.hpp>

#include <array>
#include <string_view>
#include <tuple>
#include <utility>

namespace cuseal::detail {

// An object is taken by its reference, and all else by value.
template <class Declared, class Bare = std::remove_cvref_t<Declared>>
using Taken =
    std::conditional_t<UserClass<Bare> || std::is_same_v<Declared, Bare&>, Declared, Bare>;

// The compiler names `Type` beside the message. An int stands in for it, so that no more follow.
template <class Type>
struct CheckedParameter {
  static_assert(IsParameter<Type>,
                "an exported function cannot take this type. It takes scalars, strings, views, "
                "optionals and lists of them, what CUSEAL_ENUM and CUSEAL_STRUCT describe, and "
                "references to what CUSEAL_CLASS does");
  using Traits = Parameter<std::conditional_t<IsParameter<Type>, Type, int>>;
};

template <class Type>
struct CheckedResult {
  static_assert(IsResult<Type>,
                "an exported function cannot return this type. It returns scalars, strings, "
                "Arrays, what CUSEAL_ENUM, CUSEAL_STRUCT and CUSEAL_CLASS describe, and tuples, "
                "vectors and optionals of them");
  using Traits = Result<std::conditional_t<IsResult<Type>, Type, int>>;

  struct C {
    cuseal_status status;
    typename Traits::C value;
  };
};

template <>
struct CheckedResult<void> {
  struct Traits {
    static constexpr void describe(Writer& writer) { writer.kind(note::Kind::none); }
  };
  using C = cuseal_status;
};

// The macro's words, each ended by a NUL: "cuseal_named_x", "cuseal_named_mode = Mode::fast".
template <std::size_t Size>
struct Names {
  std::array<char, Size> joined{};
  std::array<std::uint16_t, note::most_parameters> starts{};
  std::size_t count = 0;
  std::uint64_t defaults = 0;  // A bit for each.

  constexpr explicit Names(const char (&words)[Size]) {  // NOLINT(*-avoid-c-arrays)
    std::size_t end = 0;
    for (const char* letter = words; letter < words + Size - 1; ++letter, ++end, ++count) {
      starts[count] = end;
      letter += sizeof "cuseal_named_" - 1;
      while (*letter != '\0' && *letter != ' ' && *letter != '=') joined[end++] = *letter++;
      if (*letter != '\0') defaults |= std::uint64_t{1} << count;
      while (*letter != '\0') ++letter;
    }
  }

  constexpr const char* operator[](std::size_t index) const { return &joined[starts[index]]; }
  [[nodiscard]] constexpr bool has_default(std::size_t index) const {
    return index < count && (defaults >> index & 1) != 0;
  }
  [[nodiscard]] constexpr bool has_defaults_last() const {
    return defaults == 0 ||
           std::countr_zero(defaults) + std::popcount(defaults) == static_cast<int>(count);
  }
};

// A whole ELF note.
template <std::size_t Size>
struct Note {
  std::uint32_t owner_size = note::owner.size();
  std::uint32_t content_size = sizeof header + sizeof record + sizeof content;
  std::uint32_t type = CUSEAL_ABI_MAJOR;
  std::array<char, 7> owner = note::owner;
  alignas(4) note::Header header{CUSEAL_ABI_MINOR, 1};
  note::Record record{note::Role::signature, 0, 0, 0};
  std::array<char, (Size + 3) / 4 * 4> content{};
};

template <bool TakesStream, class Returned, class Indices, class... Types>
struct Signature;

template <bool TakesStream, class Returned, std::size_t... Index, class... Types>
struct Signature<TakesStream, Returned, std::index_sequence<Index...>, Types...> {
  static constexpr std::size_t count = sizeof...(Types);
  static_assert(count <= note::most_parameters, "an exported function takes at most 64 arguments");

  template <std::size_t Place>
  using At =
      typename CheckedParameter<std::tuple_element_t<Place, std::tuple<Types..., int>>>::Traits;
  using Returns = typename CheckedResult<Returned>::Traits;
  using CResult = typename CheckedResult<Returned>::C;

  // `Exported` is what the macro knows: function, symbol, prefix, name, doc, names, Default<index>.
  template <class Exported>
  static void body(Call& call, [[maybe_unused]] const cuseal_value* values,
                   [[maybe_unused]] cuseal_value& result) {
    if constexpr ((... && IsParameter<Types>) && (std::is_void_v<Returned> || IsResult<Returned>)) {
      // Braces, so that the arguments are checked from left to right.
      // NOLINTNEXTLINE(misc-const-correctness): only while it is empty.
      [[maybe_unused]] std::tuple<Types...> arguments{
          Parameter<Types>::take(call, {Exported::names[Index]}, values[Index])...};
      [[maybe_unused]] const Stream stream = enter(call, TakesStream);
      const auto invoke = [&]() -> Returned {
        if constexpr (TakesStream) {
          return Exported::function()(stream, std::forward<Types>(std::get<Index>(arguments))...);
        } else {
          return Exported::function()(std::forward<Types>(std::get<Index>(arguments))...);
        }
      };
      if constexpr (std::is_void_v<Returned>) {
        invoke();
      } else {
        Returns::give(call, invoke(), result);
      }
    }
  }

  template <class Exported>
  static cuseal_status entry(const cuseal_context* context, const cuseal_value* arguments,
                             std::int32_t given, cuseal_value* result) {
    return run_entry(Exported::symbol, body<Exported>, sizeof...(Types), context, arguments, given,
                     result);
  }

  template <class Exported>
  static CResult typed(cuseal_stream stream,
                       const typename CheckedParameter<Types>::Traits::C&... given) {
    return run_from_c(Exported::symbol, body<Exported>, stream, given...);
  }

  static CResult run_from_c(const char* symbol, Body* run, cuseal_stream stream,
                            const typename CheckedParameter<Types>::Traits::C&... given) {
    [[maybe_unused]] CResult returned{};  // NOLINT(misc-const-correctness): only for void.
    const auto convert = [&](Call& call, cuseal_value& result) {
      const std::array<cuseal_value, count> values{
          CheckedParameter<Types>::Traits::from_c(call, given)...};
      run(call, values.data(), result);
      if constexpr (!std::is_void_v<Returned>) returned.value = Returns::to_c(call, result);
    };
    using Convert = decltype(convert);
    const auto forward = [](const void* closure, Call& call, cuseal_value& result) {
      (*static_cast<Convert*>(closure))(call, result);
    };
    const cuseal_status status = run_typed(symbol, stream, forward, &convert);
    if constexpr (std::is_void_v<Returned>) {
      return status;
    } else {
      return status == CUSEAL_OK ? returned : CResult{status, {}};
    }
  }

  template <class Exported>
  static constexpr auto note_of() {
    Note<describe<Exported>(nullptr)> result;
    describe<Exported>(result.content.data());
    return result;
  }

 private:
  template <class Exported>
  static constexpr std::size_t describe(char* buffer) {
    Writer writer{buffer};
    for (const std::string_view each : Exported::heading()) writer.string(each);
    writer.string("signature");
    writer.byte(TakesStream ? 1 : 0);
    writer.byte(count);
    (describe_parameter<Exported, Index>(writer), ...);
    Returns::describe(writer);
    return writer.size;
  }

  template <class Exported, std::size_t Place>
  static constexpr void describe_parameter(Writer& writer) {
    constexpr bool has_default = Exported::names.has_default(Place);
    writer.string(Exported::names[Place]);
    At<Place>::describe(writer);
    writer.byte(has_default ? 1 : 0);
    if constexpr (has_default) {
      const auto [literal] = typename Exported::template Default<Place>{};
      At<Place>::write(writer, literal);
    }
  }
};

template <bool TakesStream, class Returned, class... Declared>
using SignatureOf = Signature<TakesStream, std::remove_cv_t<Returned>,
                              std::index_sequence_for<Declared...>, Taken<Declared>...>;

template <class Returned, class... Declared>
SignatureOf<false, Returned, Declared...> signature_of(Returned (*function)(Declared...));
template <class Returned, class... Declared>
SignatureOf<true, Returned, Declared...> signature_of(Returned (*function)(Stream, Declared...));
template <class Returned, class... Declared>
SignatureOf<true, Returned, Declared...> signature_of(Returned (*function)(const Stream&,
                                                                           Declared...));

}  // namespace cuseal::detail
