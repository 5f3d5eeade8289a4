#pragma once

#include <cmath>

#include "workloads/common/random.hpp"

namespace workloads::tracker {

struct Particle {
  double x, px, y, py, z, dp, spare;
};

inline constexpr int coordinates = sizeof(Particle) / sizeof(double);

HOST_DEVICE double coordinate(const Particle& p, int index) {
  const double values[] = {p.x, p.px, p.y, p.py, p.z, p.dp, p.spare};
  return values[index];
}

enum class ElementType : int { drift, magnet };

inline constexpr int quadrupole = 1;
inline constexpr int sextupole = 2;

struct alignas(16) Element {
  ElementType type;
  int order;      ///< Of a magnet.
  double length;  ///< A magnet is thin: this is its length times its strength.
};

HOST_DEVICE double longitudinal_momentum_squared(const Particle& particle) {
  const double p = 1 + particle.dp;
  return p * p - particle.px * particle.px - particle.py * particle.py;
}

/// An exact drift, where `n` is its length over the longitudinal momentum.
HOST_DEVICE void drift(Particle& particle, double length, double n) {
  particle.x += n * particle.px;
  particle.y += n * particle.py;
  particle.z += length - n * (1 + particle.dp);
}

HOST_DEVICE void quadrupole_kick(Particle& particle, double strength) {
  particle.px -= strength * particle.x;
  particle.py += strength * particle.y;
}

HOST_DEVICE void sextupole_kick(Particle& particle, double strength) {
  particle.px -= strength * (particle.x * particle.x - particle.y * particle.y);
  particle.py += 2 * strength * (particle.x * particle.y);
}

HOST_DEVICE void track(Particle& particle, const Element& element) {
  if (element.type == ElementType::drift) {
    drift(particle, element.length, element.length / sqrt(longitudinal_momentum_squared(particle)));
  } else if (element.order == quadrupole) {
    quadrupole_kick(particle, element.length);
  } else {
    sextupole_kick(particle, element.length);
  }
}

/// The half-width of the beam in position; momenta spread a tenth as far.
inline constexpr double beam_size = 1e-2;

HOST_DEVICE Particle initial_particle(int index) {
  const auto position = [=](int sequence) { return beam_size * random_signed(sequence, index); };
  const auto momentum = [=](int sequence) { return 0.1 * position(sequence); };
  return {position(0), momentum(1), position(2), momentum(3), position(4), momentum(5), 0};
}

}  // namespace workloads::tracker
