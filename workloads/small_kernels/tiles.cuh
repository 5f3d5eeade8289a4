#pragma once

#include "workloads/common/launch.cuh"
#include "workloads/small_kernels/plates.hpp"

namespace workloads::small_kernels {

/// Keeps a plate on the chip for all its steps. Each thread holds a tile in registers, and only the
/// tile's rim goes through shared memory, whose bandwidth would otherwise be the limit.
template <int rows, int columns>
struct Tiling {
  struct Rim {
    double top[columns], bottom[columns], left[rows], right[rows];
  };

  /// A thread's place in shared memory.
  struct Mailbox {
    Rim rims[2];     // Written in turn, so that a step needs only one barrier.
    double padding;  // An odd length puts neighbouring threads in different banks.
  };

  static int tiles(const Plates& plates) {
    static_assert(8 % rows == 0 && 8 % columns == 0);
    require(plates.size % 8 == 0, "this rung needs a --size that is a multiple of 8");
    return plates.cells_each() / (rows * columns);
  }

  /// `mailbox_of(tile)` finds any tile's mailbox, and `team` is the group that shares the plate.
  template <typename Team, typename MailboxOf>
  __device__ static void relax(const Plates& plate, int steps, const Team& team, Mailbox& own,
                               MailboxOf mailbox_of) {
    const int tile = static_cast<int>(team.thread_rank());
    const int across = plate.size / columns;
    const int first_row = tile / across * rows;
    const int first_column = tile % across * columns;
    const int first_cell = first_row * plate.size + first_column;

    const Mailbox* north = first_row > 0 ? mailbox_of(tile - across) : nullptr;
    const Mailbox* south = first_row + rows < plate.size ? mailbox_of(tile + across) : nullptr;
    const Mailbox* west = first_column > 0 ? mailbox_of(tile - 1) : nullptr;
    const Mailbox* east = first_column + columns < plate.size ? mailbox_of(tile + 1) : nullptr;

    // The tile, framed by its neighbours' rims. The frame stays zero at the edge of the plate.
    double field[rows + 2][columns + 2] = {};
    double source[rows][columns];
    for_each_cell([&](int r, int c) {
      field[r + 1][c + 1] = plate.field[first_cell + r * plate.size + c];
      source[r][c] = plate.source[first_cell + r * plate.size + c];
    });

    for (int step = 0; step < steps; ++step) {
      const int turn = step % 2;
      for_each_cell([&](int r, int c) {
        if (r == 0) own.rims[turn].top[c] = field[r + 1][c + 1];
        if (r == rows - 1) own.rims[turn].bottom[c] = field[r + 1][c + 1];
        if (c == 0) own.rims[turn].left[r] = field[r + 1][c + 1];
        if (c == columns - 1) own.rims[turn].right[r] = field[r + 1][c + 1];
      });
      team.sync();

      double next[rows][columns];
      for_each_cell([&](int r, int c) {
        if (r == 0 && north) field[r][c + 1] = north->rims[turn].bottom[c];
        if (r == rows - 1 && south) field[r + 2][c + 1] = south->rims[turn].top[c];
        if (c == 0 && west) field[r + 1][c] = west->rims[turn].right[r];
        if (c == columns - 1 && east) field[r + 1][c + 2] = east->rims[turn].left[r];
        next[r][c] =
            average(field[r][c + 1], field[r + 2][c + 1], field[r + 1][c], field[r + 1][c + 2]) +
            source[r][c];
      });
      for_each_cell([&](int r, int c) { field[r + 1][c + 1] = next[r][c]; });
    }

    for_each_cell(
        [&](int r, int c) { plate.field[first_cell + r * plate.size + c] = field[r + 1][c + 1]; });
  }

 private:
  template <typename Visit>
  __device__ static void for_each_cell(Visit visit) {
    UNROLL
    for (int cell = 0; cell < rows * columns; ++cell) visit(cell / columns, cell % columns);
  }
};

}  // namespace workloads::small_kernels
