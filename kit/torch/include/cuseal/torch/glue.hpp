// What the generated entries and typed C functions of an extension are made of.
#pragma once

#include <cuseal/kit/export.hpp>

#include <vector>

namespace cuseal::pytorch {

struct Definition;

const Definition* find_definition(const char* name);
void run_definition(const Definition* definition, detail::Call& call, const cuseal_value* arguments,
                    cuseal_value& result);

// C sees every class alike.
struct AnyInstance {};
CUSEAL_CLASS(AnyInstance);

// The parameters are the kit's own that C passes in the same way.
template <const char* Symbol, class Returned, class... Types>
struct Glue {
  using CResult = typename detail::CheckedResult<Returned>::C;
  template <std::size_t Index>
  using C = typename detail::Parameter<std::tuple_element_t<Index, std::tuple<Types...>>>::C;

  static void body(detail::Call& call, const cuseal_value* arguments, cuseal_value& result) {
    static const Definition* const definition =
        find_definition(Symbol + sizeof CUSEAL_DETAIL_STRING(CUSEAL_PREFIX) - 1);
    run_definition(definition, call, arguments, result);
  }

  static cuseal_status entry(const cuseal_context* context, const cuseal_value* arguments,
                             std::int32_t count, cuseal_value* result) {
    return detail::run_entry(Symbol, body, sizeof...(Types), context, arguments, count, result);
  }

  static CResult typed(cuseal_stream stream, const typename detail::Parameter<Types>::C&... given) {
    return detail::SignatureOf<true, Returned, Types...>::run_from_c(Symbol, body, stream,
                                                                     given...);
  }
};

}  // namespace cuseal::pytorch
