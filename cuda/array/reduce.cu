// One launch for any axis. Where several blocks share a line, the last of them finishes it.
#include "core/array/folds.hpp"
#include "cuda/array/array.hpp"
#include "cuda/array/box.cuh"
#include "cuda/array/mail.cuh"
#include "cuda/runtime/devices.hpp"

#include <array>
#include <bit>

namespace cuseal::cuda {
namespace {

constexpr int reduce_threads = 256;
constexpr int blocks_per_multiprocessor = 4;

// The loops count a thread's own elements, in 32 bits.
template <class Op>
__device__ auto counting_own(Op op) {
  if constexpr (array::FindsIndex<Op>) {
    return array::IndexOfExtreme<typename Op::In, unsigned>{op.order};
  } else {
    return op;
  }
}

// `index_of` turns such a count into the index.
template <class Op, class OwnState, class IndexOf>
__device__ typename Op::State renumbered(OwnState state, const IndexOf& index_of) {
  if constexpr (array::FindsIndex<Op>) {
    return {state.rank, index_of(state.index)};
  } else {
    return state;
  }
}

template <class In>
constexpr int vector_width = std::min<int>(16 / sizeof(In), 8);
constexpr int vectors_in_flight = 4;

// Thread `lane` of `lanes` takes whole vectors, and then the elements at either end.
template <class Op>
__device__ typename Op::State fold_share(Op op, const typename Op::In* row, std::int64_t length,
                                         unsigned lane, unsigned lanes) {
  using In = typename Op::In;
  constexpr int width = vector_width<In>;
  struct alignas(width * sizeof(In)) Vector {
    std::array<In, width> elements;
  };
  const int misplaced = -reinterpret_cast<std::uintptr_t>(row) % sizeof(Vector) / sizeof(In);
  const int head = std::min<std::int64_t>(misplaced, length);
  const std::int64_t count = (length - head) / width;
  const Vector* next = reinterpret_cast<const Vector*>(row + head) + lane;

  const auto own_op = counting_own(op);
  auto own = own_op.empty();
  unsigned taken = 0;
#pragma unroll 1
  for (std::int64_t left = count - lane; left > 0; left -= vectors_in_flight * lanes) {
    const unsigned near = std::min<std::int64_t>(left, UINT32_MAX);
    std::array<Vector, vectors_in_flight> loaded;
#pragma unroll
    for (int k = 0; k < vectors_in_flight; ++k, next += lanes)
      loaded[k] = k * lanes < near ? *next : Vector{};
    array::with_quickest_add(own_op, [&](auto quick) {
#pragma unroll
      for (int k = 0; k < vectors_in_flight; ++k) {
        if (k * lanes >= near) break;
#pragma unroll
        for (const In element : loaded[k].elements) own = quick.add(own, element, taken++);
      }
    });
  }
  const auto state = renumbered<Op>(own, [&](unsigned number) {
    return head + (std::int64_t{number / width} * lanes + lane) * width + number % width;
  });

  typename Op::State ends = op.empty();
#pragma unroll 1
  for (int i = lane, loose = length - count * width; i < loose; i += lanes) {
    const std::int64_t index = i < head ? i : i + count * width;
    ends = op.add(ends, row[index], index);
  }
  return op.join(state, ends);
}

// For contiguous lines. A `group` of threads takes one, or with `parts` a block takes a part.
template <class Op>
__global__ void __launch_bounds__(reduce_threads)
    fold_rows(Op op, array::Reduce job, int group, unsigned parts, Mail<typename Op::State> mail) {
  follow_earlier_kernels();
  using State = typename Op::State;
  const std::int64_t piece =
      (std::int64_t{blockIdx.x} * reduce_threads + threadIdx.x) >> (__ffs(group) - 1);
  const std::int64_t row = parts == 1 ? piece : blockIdx.x / parts;
  const unsigned part = parts == 1 ? 0 : blockIdx.x % parts;
  const unsigned lane = threadIdx.x & (group - 1);
  const bool exists = row < job.lines.outer;
  State state = fold_share(op, static_cast<const typename Op::In*>(job.in) + row * job.lines.length,
                           exists ? job.lines.length : 0, part * group + lane, parts * group);
  const bool is_last = part + 1 == parts;
#pragma unroll 1
  for (unsigned other = lane; is_last && other < part; other += group)
    state = op.join(state, mail.receive(blockIdx.x - part + other));
  state =
      join_group(state, group, [&](State first, State second) { return op.join(first, second); });
  if (lane != 0 || !exists) return;
  is_last ? array::finish(op, job, row, &state) : mail.send(blockIdx.x, state);
}

template <class Op>
void reduce_rows(Stream stream, const array::Reduce& job, Op op) {
  using Count = std::int64_t;
  const Count rows = job.lines.outer;
  const auto batches =
      divide_up<Count>(job.lines.length, vector_width<typename Op::In> * vectors_in_flight);
  const Count resident = Count{blocks_per_multiprocessor} * multiprocessors(stream.device_id());
  // With rows to spare, a thread takes several batches for each joining of its group. But eight
  // threads side by side read whole lines of the cache.
  const Count each = std::clamp<Count>(rows * batches / (resident * reduce_threads), 1, 8);
  const Count threads =
      std::max(divide_up(batches, each), std::min<Count>(divide_up<Count>(batches, 2), 8));
  const int group = std::bit_ceil<std::uint64_t>(std::min<Count>(threads, reduce_threads));
  constexpr Count shortest_part = 8192;
  const unsigned parts =
      group < reduce_threads
          ? 1
          : std::clamp<Count>(job.lines.length / shortest_part, 1, divide_up(4 * resident, rows));
  const auto blocks =
      static_cast<unsigned>(divide_up<std::int64_t>(rows * parts * group, reduce_threads));
  const Mailboxes<typename Op::State> boxes(stream, parts == 1 ? 0 : blocks);
  launch<fold_rows<Op>>(stream, Grid(blocks, reduce_threads), op, job, group, parts, boxes.mail());
}

constexpr int folds_per_thread = 4;

template <class In>
__device__ std::array<In, folds_per_thread> load_and_advance(
    std::array<const In*, folds_per_thread>& next, std::int64_t step, bool is_inside) {
  std::array<In, folds_per_thread> loaded;
#pragma unroll
  for (int k = 0; k < folds_per_thread; next[k++] += step) {
    next[k] = computed_once(next[k]);
    loaded[k] = is_inside ? *next[k] : 0;
  }
  return loaded;
}

// For many short lines, which need no joining.
template <class Op>
__global__ void __launch_bounds__(reduce_threads, blocks_per_multiprocessor)
    fold_lines(Op op, array::Reduce job) {
  follow_earlier_kernels();
  using In = typename Op::In;
  constexpr int batch = sizeof(In) == 8 ? 2 : 4;
  const array::Lines& lines = job.lines;
  const std::int64_t first = std::int64_t{blockIdx.x} * folds_per_thread * blockDim.x + threadIdx.x;
  const int lines_left = std::min<std::int64_t>(lines.count() - first, INT32_MAX);
  std::array<const In*, folds_per_thread> next;
  std::array<decltype(counting_own(op).empty()), folds_per_thread> own;
#pragma unroll
  for (int k = 0; k < folds_per_thread; ++k) {
    const std::int64_t line = k * reduce_threads < lines_left ? first + k * reduce_threads : 0;
    next[k] = static_cast<const In*>(job.in) + (lines.outer == 1 ? line : lines.start(line));
    own[k] = counting_own(op).empty();
  }
#pragma unroll 1
  for (int row = 0, length = lines.length; row < length; row += batch) {
    std::array<std::array<In, folds_per_thread>, batch> loaded;
#pragma unroll
    for (int i = 0; i < batch; ++i)
      loaded[i] = load_and_advance(next, lines.inner, row + i < length);
    array::with_quickest_add(counting_own(op), [&](auto quick) {
#pragma unroll
      for (int i = 0; i < batch; ++i) {
        if (row + i >= length) break;
#pragma unroll
        for (int k = 0; k < folds_per_thread; ++k)
          own[k] = quick.add(own[k], loaded[i][k], row + i);
      }
    });
  }
#pragma unroll
  for (int k = 0; k < folds_per_thread; ++k) {
    const auto state = renumbered<Op>(own[k], [](unsigned row) { return std::int64_t{row}; });
    if (k * reduce_threads < lines_left) array::finish(op, job, first + k * reduce_threads, &state);
  }
}

constexpr int cells_per_thread = 4;
constexpr int box_cells = reduce_threads * cells_per_thread;

// Each cell of a box takes every (height * parts)th element of its line.
struct BoxLayout {
  Box box;
  unsigned across;
  unsigned parts;
  int rounds;       // In which every cell has an element.
  int longer_rows;  // The cells of so many rows have one more.
};

template <class Op>
class BoxFolder {
 public:
  using In = typename Op::In;
  using State = typename Op::State;

  __device__ BoxFolder(Op op, const array::Reduce& job, const BoxLayout& layout)
      : op_(op),
        job_(job),
        layout_(layout),
        part_(blockIdx.x / layout.across % layout.parts),
        front_(std::int64_t{blockIdx.x / layout.across / layout.parts} * layout.box.depth),
        left_(std::int64_t{blockIdx.x % layout.across} * layout.box.width) {}

  __device__ __forceinline__ void run(const Mail<State>& mail) {
    const Box& box = layout_.box;
    fold_cells();
    // The parts form a tree, in which the last of each `height` joins them.
#pragma unroll 1
    for (unsigned span = 1;; span *= box.height) {
      join_rows();
      if (span >= layout_.parts) break;
      const int earlier = part_ / span % box.height;
      const auto box_of = [&](unsigned part, Cell cell) {
        const std::size_t block = blockIdx.x - (part_ - part) * layout_.across;
        return block * box.lines() + cell.slab * box.width + cell.column;
      };
      if (earlier + 1 < box.height && part_ + 1 < layout_.parts) {
        return for_each_cell([&](State& state, Cell cell) {
          if (cell.row == 0 && exists(cell)) mail.send(box_of(part_, cell), state);
        });
      }
      for_each_cell([&](State& state, Cell cell) {
        if (cell.row == 0) return;
        const bool has_mail = cell.row <= earlier && exists(cell);
        state = has_mail ? mail.receive(box_of((part_ / span - cell.row + 1) * span - 1, cell))
                         : op_.empty();
      });
      __syncthreads();
    }
    for_each_cell([&](State& state, Cell cell) {
      if (cell.row != 0 || !exists(cell)) return;
      array::finish(op_, job_, (front_ + cell.slab) * job_.lines.inner + left_ + cell.column,
                    &state);
    });
  }

 private:
  static constexpr int batch = sizeof(In) == 8 && requires(Op op) {
    op.order;
  } ? 2 : 4;  // As many rounds as the registers hold.

  [[nodiscard]] __device__ static int number(int k) { return k * reduce_threads + threadIdx.x; }

  template <class Body>
  __device__ __forceinline__ void for_each_cell(const Body& body) {
#pragma unroll
    for (int k = 0; k < cells_per_thread; ++k) body(states_[k], layout_.box.cell(number(k)));
  }

  [[nodiscard]] __device__ bool exists(Cell cell) const {
    const int depth = std::min<std::int64_t>(layout_.box.depth, job_.lines.outer - front_);
    const int width = std::min<std::int64_t>(layout_.box.width, job_.lines.inner - left_);
    return cell.slab < depth && cell.column < width;
  }

  // Moves `corner` on. is_wanted(i, k) is for round i of the batch, and cell k.
  template <class OwnStates, class IsWanted>
  __device__ __forceinline__ void fold_batch(const In*& corner, std::int64_t step,
                                             const std::array<unsigned, cells_per_thread>& offsets,
                                             int round, OwnStates& own,
                                             const IsWanted& is_wanted) const {
    std::array<std::array<In, cells_per_thread>, batch> loaded;
#pragma unroll
    for (int i = 0; i < batch; ++i, corner += step) {
      corner = computed_once(corner);
#pragma unroll
      for (int k = 0; k < cells_per_thread; ++k)
        loaded[i][k] = is_wanted(i, k) ? corner[offsets[k]] : 0;
    }
    array::with_quickest_add(counting_own(op_), [&](auto quick) {
#pragma unroll
      for (int i = 0; i < batch; ++i) {
#pragma unroll
        for (int k = 0; k < cells_per_thread; ++k) {
          if (is_wanted(i, k)) own[k] = quick.add(own[k], loaded[i][k], round + i);
        }
      }
    });
  }

  __device__ __forceinline__ void fold_cells() {
    const array::Lines& lines = job_.lines;
    const int row_step = layout_.box.height * layout_.parts;
    const int top = part_ * layout_.box.height;
    const auto step = computed_once(row_step * lines.inner);
    const In* corner =
        static_cast<const In*>(job_.in) + (front_ * lines.length + top) * lines.inner + left_;
    // A box is deep or high only where that keeps these small. A cell outside reads the corner.
    std::array<unsigned, cells_per_thread> offsets;
    std::array<bool, cells_per_thread> has_more;
    std::array<decltype(counting_own(op_).empty()), cells_per_thread> own;
#pragma unroll
    for (int k = 0; k < cells_per_thread; ++k) {
      const Cell cell = layout_.box.cell(number(k));
      const unsigned row = cell.slab * static_cast<unsigned>(lines.length) + cell.row;
      offsets[k] =
          computed_once(exists(cell) ? row * static_cast<unsigned>(lines.inner) + cell.column : 0);
      has_more[k] = top + cell.row < layout_.longer_rows;
      own[k] = counting_own(op_).empty();
    }
    int round = 0;
#pragma unroll 1
    for (; round + batch <= layout_.rounds; round += batch)
      fold_batch(corner, step, offsets, round, own, [](int, int) { return true; });
    const int left = layout_.rounds - round;
    if (left > 0 || top < layout_.longer_rows)
      fold_batch(corner, step, offsets, round, own,
                 [&](int i, int k) { return i < left + (has_more[k] ? 1 : 0); });
#pragma unroll
    for (int k = 0; k < cells_per_thread; ++k) {
      states_[k] = renumbered<Op>(own[k], [&](unsigned count) {
        return std::int64_t{count} * row_step + top + layout_.box.cell(number(k)).row;
      });
    }
  }

  // Into the cells of row 0.
  __device__ __forceinline__ void join_rows() {
    __shared__ std::array<State, box_cells> shared;
    const Box& box = layout_.box;
    std::array<int, cells_per_thread> rows;
#pragma unroll
    for (int k = 0; k < cells_per_thread; ++k)
      rows[k] = number(k) < box.size() ? box.cell(number(k)).row : box_cells;
#pragma unroll 1
    for (int height = box.height; height > 1;) {
      const int kept = (height + 1) / 2;
#pragma unroll
      for (int k = 0; k < cells_per_thread; ++k) {
        if (kept <= rows[k] && rows[k] < height) shared[number(k)] = states_[k];
      }
      __syncthreads();
#pragma unroll
      for (int k = 0; k < cells_per_thread; ++k) {
        if (rows[k] + kept < height)
          states_[k] = op_.join(states_[k], shared[number(k) + kept * box.width]);
      }
      height = kept;
    }
  }

  Op op_;
  const array::Reduce& job_;
  const BoxLayout& layout_;
  unsigned part_;
  std::int64_t front_;
  std::int64_t left_;
  std::array<State, cells_per_thread> states_;
};

// For lines that lie side by side, or are short.
template <class Op>
__global__ void __launch_bounds__(reduce_threads, blocks_per_multiprocessor)
    fold_boxes(Op op, array::Reduce job, BoxLayout layout, Mail<typename Op::State> mail) {
  follow_earlier_kernels();
  BoxFolder<Op>(op, job, layout).run(mail);
}

BoxLayout layout_for(const array::Lines& lines, int element_bytes, int multiprocessors) {
  using Count = std::int64_t;
  const Count resident = blocks_per_multiprocessor * multiprocessors;
  // A line gets enough cells to fill the GPU once, or three times where once would come out uneven.
  Count to_fill = resident * box_cells / lines.count();
  if (to_fill <= 2) to_fill = divide_up(3 * resident * box_cells, lines.count());
  // A warp's loads stay together, and a cell is worth its joining.
  const bool is_narrow = lines.inner < warp_threads;
  const Count most = is_narrow ? divide_up<Count>(lines.length, 8) : lines.length / 12;
  const Count cells = std::max<Count>(
      std::min(std::max(to_fill, divide_up<Count>(warp_threads, lines.inner)), most), 1);

  // Memory likes wide boxes, and the tree high ones. A small array is done soonest with no tree,
  // and a box for each multiprocessor.
  const Count bytes = lines.size() * element_bytes;
  const bool is_large = bytes >= 256 << 20;
  const Count cache_line = 128 / element_bytes;
  const Count each_gets = lines.count() / multiprocessors;
  const bool needs_no_tree = bytes <= 48 << 20 && std::min(each_gets, lines.inner) >= cache_line;
  const Count with_tree = is_large || lines.inner >= 2048 ? 2 * warp_threads : warp_threads;
  const Count narrowest = std::max(cache_line, needs_no_tree ? 1 : with_tree);
  const Count liked = needs_no_tree ? std::min<Count>(each_gets, box_cells / 4) : 1;
  const Count widest = std::max({box_cells / cells, narrowest, liked});
  const bool is_whole = lines.inner <= std::max(widest, 2 * narrowest);
  const int width = is_whole ? lines.inner : std::bit_floor<std::uint64_t>(widest);
  const int depth = is_whole ? std::clamp<Count>(box_cells / (width * cells), 1, lines.outer) : 1;
  const int height = std::clamp<Count>(most, 1, box_cells / (width * depth));
  const Box box{depth, SmallDivisor(height), SmallDivisor(width)};

  // The parts all run at once, since a second wave would be mostly idle. Only a large array that
  // would fill one wave badly pays for several.
  const Count boxes = Count{box.across(lines)} * box.deep(lines);
  const Count room = (is_large && 8 * boxes > resident ? 4 : 1) * resident / boxes;
  const unsigned parts = needs_no_tree || height == 1
                             ? 1
                             : std::max<Count>(std::min(room, lines.length / (height * 16)), 1);
  return {box, box.across(lines), parts, static_cast<int>(lines.length / (height * parts)),
          static_cast<int>(lines.length % (height * parts))};
}

}  // namespace

void run(Stream stream, const array::Reduce& job) {
  const int element_bytes = job.in_dtype.bits / 8;
  array::with_reduction<float>(job, [&]<class Op>(Op op) {
    // A warp's loads must stay in few lines of the cache.
    const bool has_near_loads = job.lines.length * element_bytes < 48 || job.lines.inner >= 8;
    if (job.lines.length < 16 && has_near_loads) {
      const auto blocks =
          divide_up<std::int64_t>(job.lines.count(), folds_per_thread * reduce_threads);
      return launch<fold_lines<Op>>(stream, Grid(blocks, reduce_threads), op, job);
    }
    if (job.lines.inner == 1 && job.lines.length >= (element_bytes == 8 ? 6 : 16))
      return reduce_rows(stream, job, op);
    const BoxLayout layout =
        layout_for(job.lines, element_bytes, multiprocessors(stream.device_id()));
    const unsigned blocks = layout.across * layout.parts * layout.box.deep(job.lines);
    const Mailboxes<typename Op::State> boxes(
        stream, layout.parts == 1 ? 0 : std::size_t{blocks} * layout.box.lines());
    launch<fold_boxes<Op>>(stream, Grid(blocks, reduce_threads), op, job, layout, boxes.mail());
  });
}

}  // namespace cuseal::cuda
