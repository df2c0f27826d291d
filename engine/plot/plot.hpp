// Shabal-256 and nonces on either back end, inside an exported function.
#pragma once

#include <cuseal/kit/stream.hpp>
#include <cuseal/kit/view.hpp>

#include <cstdint>

namespace cuseal::engine {

void shabal256(Stream stream, const View<const std::uint8_t>& messages,
               const View<std::uint8_t>& digests);
void nonces(Stream stream, std::uint64_t account, std::uint64_t start,
            const View<std::uint8_t>& out);

}  // namespace cuseal::engine
