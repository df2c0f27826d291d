// Messages from a block to later blocks of the same launch. Like CUB's scan, all waiting here
// counts on blocks starting in the order of their indices, which every GPU does though CUDA does
// not say so.
#pragma once

#include "cuda/array/block.cuh"
#include "cuda/array/lockers.hpp"
#include "cuda/runtime/memory.hpp"

#include <cuseal/kit/scratch.hpp>

#include <array>
#include <optional>

namespace cuseal::cuda {
namespace {  // NOLINT(misc-anonymous-namespace-in-header): each module has lockers of its own.

inline constexpr std::size_t locker_words = 1 << 15;
__device__ std::array<std::array<std::uint64_t, locker_words>, locker_count> lockers;

// Each half word of a message travels with the launch's stamp. So a message needs no fence, and
// one that an earlier launch left needs no clearing.
template <class Message>
struct Mail {
  static constexpr int words = Words<Message>::count;

  std::uint64_t* scratch;  // NULL for the locker.
  Locker locker;

  __device__ void send(std::size_t box, Message message) const {
    const Words<Message> parts(message);
#pragma unroll
    for (int i = 0; i < words; ++i) at(box)[i] = std::uint64_t{locker.stamp} << 32 | parts.each[i];
  }

  [[nodiscard]] __device__ Message receive(std::size_t box) const {
    Words<Message> parts;
#pragma unroll 1
    for (bool has_come = false; !has_come;) {
      has_come = true;
#pragma unroll
      for (int i = 0; i < words; ++i) {
        const std::uint64_t word = at(box)[i];
        parts.each[i] = word;
        if (word >> 32 != locker.stamp) has_come = false;
      }
    }
    return parts.value();
  }

 private:
  [[nodiscard]] __device__ volatile std::uint64_t* at(std::size_t box) const {
    return (scratch == nullptr ? lockers[locker.number].data() : scratch) + box * words;
  }
};

// Empty boxes for one launch.
template <class Message>
class Mailboxes {
 public:
  Mailboxes(Stream stream, std::size_t boxes) {
    const std::size_t words = boxes * Mail<Message>::words;
    if (words == 0) return;
    if (const auto locker = words <= locker_words ? locker_of(stream) : std::nullopt) {
      mail_.locker = *locker;
    } else {
      mail_.scratch = scratch_.emplace(stream, words, "messages between blocks").data();
      zero(stream, mail_.scratch, words * sizeof(std::uint64_t));
    }
  }

  [[nodiscard]] Mail<Message> mail() const { return mail_; }

 private:
  std::optional<Scratch<std::uint64_t>> scratch_;
  Mail<Message> mail_{nullptr, {0, 1}};
};

}  // namespace
}  // namespace cuseal::cuda
