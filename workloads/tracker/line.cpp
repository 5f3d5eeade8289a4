#include "workloads/tracker/line.hpp"

namespace workloads::tracker {
namespace {

double noise(int index) {
  return random_signed(coordinates, index);
}

Element random_drift(int index) {
  return {ElementType::drift, 0, 1 + 0.5 * noise(index)};
}

/// Quadrupoles focus and defocus in turn, which keeps the beam together, with weak sextupoles
/// between them.
Element magnet(int number) {
  const double error = 1 + 0.05 * noise(2 * number + 1);
  const double sign = number / 2 % 2 == 0 ? 1 : -1;
  if (number % 2 == 0) return {ElementType::magnet, quadrupole, sign * 0.3 * error};
  return {ElementType::magnet, sextupole, sign * 0.05 * error};
}

}  // namespace

std::vector<Element> make_line(std::string_view kind, int elements) {
  std::vector<Element> line(to_size(elements));
  for (int index = 0; index < elements; ++index) {
    const bool is_magnet = kind == "mixed" && index % 2 == 1;
    line[to_size(index)] =
        is_magnet ? magnet(index / 2) : random_drift(kind == "uniform" ? 0 : index);
  }
  return line;
}

double compulsory_flops(const std::vector<Element>& line) {
  constexpr int move = 6;  // A multiply-add for each of x, y and z.
  // New momenta need pz squared (4), its reciprocal square root (8: the GPU has no instruction for
  // it, and refines an estimate with two multiplications and three multiply-adds), n and its z
  // term.
  constexpr int new_direction = 4 + 8 + 2;
  double flops = 0;
  bool direction_known = false;
  for (const Element& element : line) {
    if (element.type == ElementType::drift) {
      flops += move + (direction_known ? 0 : new_direction);
    } else {
      flops += element.order == quadrupole ? 4 : 8;
    }
    direction_known = element.type == ElementType::drift;
  }
  return flops;
}

}  // namespace workloads::tracker
