// Interleaving on either back end, for pictures anywhere. A GPU's context must be current.
#pragma once

#include "engine/interleave/pattern.hpp"
#include "engine/interleave/pictures.hpp"

namespace cuseal::engine {

// How the views lie in their pictures: one in each, or all in one quilt.
struct Tiles {
  int columns = 1;
  int rows = 1;
};

struct Sampling {
  bool is_bilinear;
  bool is_blended;
  double aspect;  // 0 for the panel's.
};

void paint(Stream stream, const InterleavePattern& pattern, const Pictures& views, Tiles tiles,
           Sampling sampling, const Pictures& out);
void see(Stream stream, const InterleavePattern& pattern, const Pictures& panel, int view,
         const Pictures& out);

}  // namespace cuseal::engine
