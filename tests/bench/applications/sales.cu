// Finds the products with the largest takings in each day's sales, with Thrust.
#include <nvtx3/nvToolsExt.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include <chrono>
#include <cstdio>
#include <random>
#include <vector>

constexpr int days = 40, sales_a_day = 2'000'000, products = 50'000, best = 20;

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

long takings_of_the_best(const std::vector<Sale>& day) {
  const thrust::device_vector<Sale> all = day;
  thrust::device_vector<Sale> bought(all.size());
  bought.erase(thrust::copy_if(all.begin(), all.end(), bought.begin(), IsPurchase()), bought.end());
  thrust::device_vector<int> keys(bought.size()), sold(products);
  thrust::device_vector<long> takings(bought.size()), totals(products);
  thrust::transform(bought.begin(), bought.end(), keys.begin(), Product());
  thrust::transform(bought.begin(), bought.end(), takings.begin(), Takings());
  thrust::sort_by_key(keys.begin(), keys.end(), takings.begin());
  const auto ends = thrust::reduce_by_key(keys.begin(), keys.end(), takings.begin(), sold.begin(),
                                          totals.begin());
  thrust::sort_by_key(totals.begin(), ends.second, sold.begin(), thrust::greater<long>());
  long sum = 0;
  for (int i = 0; i < best; ++i) sum += totals[i];
  return sum;
}

int main() {
  std::minstd_rand random(1);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<std::vector<Sale>> week(7, std::vector<Sale>(sales_a_day));
  for (auto& day : week)
    for (Sale& sale : day) sale = {below(products), below(10'000), below(10) - 1};
  takings_of_the_best(week[0]);

  const auto start = std::chrono::steady_clock::now();
  nvtxRangePushA("solve");
  long sum = 0;
  for (int day = 0; day < days; ++day) sum += takings_of_the_best(week[day % 7]);
  nvtxRangePop();
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
  std::printf("takings: %ld\n", sum);
  std::fprintf(stderr, "%.2f ms\n", took.count());
}
