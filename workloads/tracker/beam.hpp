#pragma once

#include "workloads/tracker/physics.hpp"

namespace workloads::tracker {

/// The particles as a structure of arrays: a warp's accesses to one coordinate are contiguous.
struct ParticleArrays {
  double* values;
  int count;

  HOST_DEVICE double& at(int coordinate, int index) const {
    return values[to_size(coordinate) * to_size(count) + to_size(index)];
  }

  HOST_DEVICE Particle load(int i) const {
    return {at(0, i), at(1, i), at(2, i), at(3, i), at(4, i), at(5, i), at(6, i)};
  }

  /// Stores the coordinates that an element can change.
  HOST_DEVICE void store(int i, const Particle& particle) const {
    at(0, i) = particle.x;
    at(1, i) = particle.px;
    at(2, i) = particle.y;
    at(3, i) = particle.py;
    at(4, i) = particle.z;
  }
};

/// The particles in device memory, in the layout that the rung asks for.
class Beam {
 public:
  Beam(double* values, int count) : values_(values), count_(count) {}

  int count() const { return count_; }

  Particle* as_structures() {
    structures_ = true;
    return reinterpret_cast<Particle*>(values_);
  }
  ParticleArrays as_arrays() {
    structures_ = false;
    return {values_, count_};
  }

  void initialise() const;

  /// Particle `i` has this coordinate at `column(coordinate)[i * stride()]`.
  HOST_DEVICE double* column(int coordinate) const {
    return values_ + to_size(coordinate) * to_size(structures_ ? 1 : count_);
  }
  HOST_DEVICE std::size_t stride() const { return structures_ ? coordinates : 1; }

 private:
  double* values_;
  int count_;
  bool structures_ = true;
};

}  // namespace workloads::tracker
