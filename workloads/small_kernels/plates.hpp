#pragma once

#include "workloads/common/portable.hpp"

namespace workloads::small_kernels {

HOST_DEVICE double average(double north, double south, double west, double east) {
  return 0.25 * ((north + south) + (west + east));
}

/// Independent square plates, heated by fixed sources and held at zero beyond their edges. One
/// Jacobi step computes `next` from `field`.
struct Plates {
  double* field;
  double* next;
  const double* source;
  int size;  ///< Cells along an edge.
  int count;

  HOST_DEVICE int cells_each() const { return size * size; }

  HOST_DEVICE Plates plate(int index) const {
    const int first = index * cells_each();
    return {field + first, next + first, source + first, size, 1};
  }

  /// Makes the result of a step the input of the following one.
  HOST_DEVICE void swap() {
    double* const previous = field;
    field = next;
    next = previous;
  }

  // The rest work on the first plate.

  HOST_DEVICE double neighbour_average(int row, int column) const {
    const double* here = field + row * size + column;
    return average(row > 0 ? here[-size] : 0, row < size - 1 ? here[size] : 0,
                   column > 0 ? here[-1] : 0, column < size - 1 ? here[1] : 0);
  }

  /// The whole step for one cell.
  HOST_DEVICE void relax(int cell) const {
    next[cell] = neighbour_average(cell / size, cell % size) + source[cell];
  }
};

}  // namespace workloads::small_kernels
