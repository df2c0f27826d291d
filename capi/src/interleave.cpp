#include "engine/interleave/interleave.hpp"

#include "capi/src/handles.hpp"
#include "capi/src/interleave.hpp"
#include "capi/src/interleave_pattern.hpp"

#include <cuseal/kit/export.hpp>

#include <climits>

namespace cuseal::capi {
namespace {

using engine::Pictures;

Pictures pictures_of(const StridedView<const void>& tensor, bool is_stack = false) {
  const char* name = tensor.name();
  const int batch_rank = batch_rank_of(tensor, is_stack);
  const int row_axis = tensor.rank() - 3;
  tensor.require_alignment(tensor.element_bytes());
  const Extents shape = tensor.shape().subspan(row_axis);
  if (!has_whole_rows(tensor)) {
    refuse(name, "must have the pixels of a row side by side and its rows in order, but has shape ",
           describe(tensor.shape()), " and strides ", describe(tensor.strides()));
  }

  const auto pitch = [&](int axis) -> int64_t {
    return tensor.stride(axis) * tensor.element_bytes();
  };
  const int64_t frames = batch_rank == 0 ? 1 : tensor.shape(0);
  Pictures pictures{
      {},
      {tensor.dtype() == dtype_of<float>(), static_cast<int>(shape[2]), static_cast<int>(shape[1]),
       static_cast<int>(shape[0]), frames, pitch(row_axis), frames > 1 ? pitch(0) : 0},
      tensor.is_on_host(),
      tensor.is_pageable()};
  auto* first = static_cast<std::byte*>(const_cast<void*>(tensor.data()));
  const int64_t count = is_stack ? tensor.shape(batch_rank) : 1;
  if (count > CUSEAL_INTERLEAVE_MAX_VIEWS) refuse(name, "has ", count, " views, of at most 256");
  for (int64_t i = 0; i < count; ++i)
    pictures.starts.push_back(frames == 0 ? nullptr : first + i * pitch(batch_rank));
  return pictures;
}

void require_sides(const char* name, const char* what, int width, int height) {
  if (std::min(width, height) < 1 || std::max(width, height) > CUSEAL_INTERLEAVE_MAX_SIDE) {
    refuse(name, "has ", what, " of ", width, "x", height, " pixels, but a side must be from 1 to ",
           CUSEAL_INTERLEAVE_MAX_SIDE);
  }
}

// `in` has `batch_rank` axes of frames.
Pictures panels_of(Stream stream, Pattern pattern, const Tensor& in, int batch_rank,
                   const PicturesOut& out) {
  if (pattern->table) require_device("pattern", pattern->table->device(), stream);
  Pictures panels = pictures_of(StridedView<const void>(out));
  const auto [width, height] = std::pair(panels.layout.width, panels.layout.height);
  require_sides("out", "a panel", width, height);
  if (pattern->width != 0 && (pattern->width != width || pattern->height != height)) {
    refuse("out", "is ", width, "x", height, " pixels, but `pattern` is calibrated for ",
           pattern->width, "x", pattern->height);
  }
  std::vector<int64_t> shape(in.shape().begin(), in.shape().begin() + batch_rank);
  shape.insert(shape.end(), {height, width, in.shape().back()});
  out.require_shape(shape);
  out.require_dtype(in.dtype());
  out.require_apart_from(in);
  return panels;
}

void paint(Stream stream, Pattern pattern, const char* name, const Pictures& views,
           engine::Tiles tiles, int32_t flags, double aspect, const Pictures& panels) {
  require_sides(name, "views", views.layout.width / tiles.columns,
                views.layout.height / tiles.rows);
  require_flags_among(flags, CUSEAL_INTERLEAVE_BILINEAR | CUSEAL_INTERLEAVE_BLEND);
  const bool is_possible =
      1.0 / CUSEAL_INTERLEAVE_MAX_SIDE <= aspect && aspect <= CUSEAL_INTERLEAVE_MAX_SIDE;
  if (aspect != 0 && !is_possible)
    refuse("aspect", "must be a picture's width over its height, not ", aspect);
  if (panels.layout.frames == 0) return;
  engine::paint(
      stream, *pattern, views, tiles,
      {(flags & CUSEAL_INTERLEAVE_BILINEAR) != 0, (flags & CUSEAL_INTERLEAVE_BLEND) != 0, aspect},
      panels);
}

void require_count(Pattern pattern, int64_t count) {
  if (count != pattern->views)
    refuse("views", "has ", count, " views, but `pattern` is for ", pattern->views);
}

}  // namespace

int batch_rank_of(const Tensor& pictures, bool is_stack) {
  const int batch_rank = pictures.rank() - (is_stack ? 4 : 3);
  if (batch_rank < 0 || batch_rank > 1 || pictures.shape(-1) < 3 || pictures.shape(-1) > 4) {
    refuse(pictures.name(), "must have shape ([frames,] ", is_stack ? "views, " : "",
           "height, width, 3 or 4), not ", describe(pictures.shape()));
  }
  dispatch<uint8_t, float>(pictures, [](auto) {});
  const Extents shape = pictures.shape().last(3);
  if (std::ranges::min(shape) < 1 || std::ranges::max(shape) > INT_MAX) {
    refuse(pictures.name(), "cannot be a picture of shape ", describe(shape));
  }
  return batch_rank;
}

bool has_whole_rows(const Tensor& pictures) {
  const int64_t channels = pictures.shape(-1);
  return pictures.stride(-1) == 1 && pictures.stride(-2) == channels &&
         pictures.stride(-3) >= pictures.shape(-2) * channels;
}

void interleave_list(Stream stream, Pattern pattern, std::span<const PicturesIn> views,
                     int32_t flags, double aspect, const PicturesOut& out) {
  require_count(pattern, std::ssize(views));
  const PicturesIn& first = views.front();
  Pictures pictures = pictures_of(first);
  for (const PicturesIn& view : views.subspan(1)) {
    view.require_shape(first.shape());
    view.require_dtype(first.dtype());
    if (!std::ranges::equal(view.strides(), first.strides()) ||
        view.is_on_host() != first.is_on_host()) {
      refuse(view.name(), "must have the strides of the first view, and be on the same device");
    }
    out.require_apart_from(view);
    pictures.starts.push_back(pictures_of(view).starts[0]);
    pictures.is_pageable = pictures.is_pageable || view.is_pageable();
  }
  const Pictures panels = panels_of(stream, pattern, first, first.rank() - 3, out);
  paint(stream, pattern, "views", pictures, {}, flags, aspect, panels);
}
CUSEAL_EXPORT(interleave_list, "Interleaves a list of views.", pattern, views, flags, aspect, out);

void interleave_stacked(Stream stream, Pattern pattern, const PicturesIn& views, int32_t flags,
                        double aspect, const PicturesOut& out) {
  const Pictures pictures = pictures_of(views, true);
  require_count(pattern, views.shape(views.rank() - 4));
  const Pictures panels = panels_of(stream, pattern, views, views.rank() - 4, out);
  paint(stream, pattern, "views", pictures, {}, flags, aspect, panels);
}
CUSEAL_EXPORT(interleave_stacked, "Interleaves a stack of views.", pattern, views, flags, aspect,
              out);

void interleave_quilt(Stream stream, Pattern pattern, const PicturesIn& quilt, int32_t columns,
                      int32_t rows, int32_t flags, double aspect, const PicturesOut& out) {
  const Pictures pictures = pictures_of(quilt);
  const int64_t tiles = int64_t{columns} * rows;
  if (columns < 1 || tiles < pattern->views || tiles > INT_MAX) {
    refuse("quilt", "of ", columns, "x", rows, " tiles cannot hold the ", pattern->views,
           " views of `pattern`");
  }
  const Pictures panels = panels_of(stream, pattern, quilt, quilt.rank() - 3, out);
  paint(stream, pattern, "quilt", pictures, {columns, rows}, flags, aspect, panels);
}
CUSEAL_EXPORT(interleave_quilt, "Interleaves the tiles of a quilt.", pattern, quilt, columns, rows,
              flags, aspect, out);

void interleave_eye(Stream stream, Pattern pattern, const PicturesIn& panel, int32_t view,
                    const PicturesOut& out) {
  const Pictures pictures = pictures_of(panel);
  if (view < 0 || view >= pattern->views)
    refuse("view", "must be from 0 to ", pattern->views - 1, ", not ", view);
  out.require_shape(panel.shape());
  const Pictures seen = panels_of(stream, pattern, panel, panel.rank() - 3, out);
  if (seen.layout.frames > 0) engine::see(stream, *pattern, pictures, view, seen);
}
CUSEAL_EXPORT(interleave_eye, "What an eye at one view would see.", pattern, panel, view, out);

}  // namespace cuseal::capi

cuseal_status cuseal_interleave_separate(cuseal_stream stream,
                                         const cuseal_interleave_pattern* pattern,
                                         const cuseal_tensor* views, int32_t count, int32_t flags,
                                         double aspect, cuseal_tensor* out) {
  using namespace cuseal;
  std::array<const cuseal_tensor*, CUSEAL_INTERLEAVE_MAX_VIEWS> items{};
  const cuseal_status status = guarded(__func__, [&] {
    capi::require_count(&not_null("pattern", pattern), count);
    for (int i = 0; i < count; ++i) items.at(i) = &not_null("views", views) + i;
  });
  if (status != CUSEAL_OK) return status;
  // cuseal_interleave_list, but with this function's name in the messages.
  using Signature = capi::cuseal_export_interleave_list::cuseal_signature;
  return Signature::run_from_c(
      __func__, Signature::body<capi::cuseal_export_interleave_list::cuseal_exported>, stream,
      pattern, {items.data(), count}, flags, aspect, out);
}
