// Finds the products with the largest takings in each day's sales, with Thrust.
// Usage: sales [STEP], where each step follows one more finding.
#include <nvtx3/nvToolsExt.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>
#include <thrust/mr/disjoint_pool.h>
#include <thrust/mr/new.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

constexpr int days = 40, sales_a_day = 2'000'000, products = 50'000, best = 20;

enum Step { plain, pinned, pooled, one_read };

struct Sale {
  int product;
  int cents;
  int count;  // Not above zero for a return.
};

struct IsPurchase {
  __device__ bool operator()(Sale sale) const { return sale.count > 0; }
};
struct Product {
  __device__ int operator()(Sale sale) const { return sale.product; }
};
struct Takings {
  __device__ long operator()(Sale sale) const { return long{sale.cents} * sale.count; }
};

template <class T, class Memory>
using Vector = thrust::device_vector<T, thrust::mr::allocator<T, Memory>>;

template <class Memory>
long takings_of_the_best(const std::vector<Sale>& day, Memory& memory, Step step) {
  thrust::mr::allocator<char, Memory> temporaries(&memory);
  const auto on_gpu = thrust::device(temporaries);
  Vector<Sale, Memory> all(day.size(), &memory), bought(day.size(), &memory);
  thrust::copy(day.data(), day.data() + day.size(), all.begin());
  const auto end = thrust::copy_if(on_gpu, all.begin(), all.end(), bought.begin(), IsPurchase());
  Vector<int, Memory> keys(end - bought.begin(), &memory), sold(products, &memory);
  Vector<long, Memory> takings(keys.size(), &memory), totals(products, &memory);
  thrust::transform(bought.begin(), end, keys.begin(), Product());
  thrust::transform(bought.begin(), end, takings.begin(), Takings());
  thrust::sort_by_key(on_gpu, keys.begin(), keys.end(), takings.begin());
  const auto ends = thrust::reduce_by_key(on_gpu, keys.begin(), keys.end(), takings.begin(),
                                          sold.begin(), totals.begin());
  thrust::sort_by_key(on_gpu, totals.begin(), ends.second, sold.begin(), thrust::greater<long>());
  long sum = 0;
  if (step < one_read) {
    for (int i = 0; i < best; ++i) sum += totals[i];
  } else {
    for (const long total : thrust::host_vector<long>(totals.begin(), totals.begin() + best))
      sum += total;
  }
  return sum;
}

int main(int argc, char** argv) {
  const Step step = argc > 1 ? Step(std::atoi(argv[1])) : plain;
  std::minstd_rand random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<std::vector<Sale>> week(7, std::vector<Sale>(sales_a_day));
  for (auto& day : week) {
    for (Sale& sale : day) sale = {below(products), below(10'000), below(10) - 1};
    if (step >= pinned) cudaHostRegister(day.data(), day.size() * sizeof(Sale), 0);
  }
  thrust::device_memory_resource driver;
  thrust::mr::disjoint_unsynchronized_pool_resource<thrust::device_memory_resource,
                                                    thrust::mr::new_delete_resource>
      pool;
  const auto takings_on = [&](int day) {
    return step >= pooled ? takings_of_the_best(week[day % 7], pool, step)
                          : takings_of_the_best(week[day % 7], driver, step);
  };
  takings_on(0);  // Loads the kernels.

  nvtxRangePushA("solve");
  long sum = 0;
  for (int day = 0; day < days; ++day) sum += takings_on(day);
  nvtxRangePop();
  std::printf("takings: %ld\n", sum);
}
