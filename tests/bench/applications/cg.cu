// Solves Poisson's equation on a square by conjugate gradients, with cuSPARSE and cuBLAS.
// Usage: cg [SIDE]
#include <cublas_v2.h>
#include <cusparse.h>
#include <nvtx3/nvToolsExt.h>
#include <thrust/device_vector.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

using Vector = thrust::device_vector<double>;

template <class T>
T* raw(thrust::device_vector<T>& vector) {
  return thrust::raw_pointer_cast(vector.data());
}

struct Laplacian {
  explicit Laplacian(int side) : size(side * side) {
    std::vector<int> row_starts{0}, row_columns;
    std::vector<double> row_values;
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x < side; ++x) {
        const auto add = [&](bool is_inside, int offset, double value) {
          if (!is_inside) return;
          row_columns.push_back(y * side + x + offset);
          row_values.push_back(value);
        };
        add(y > 0, -side, -1);
        add(x > 0, -1, -1);
        add(true, 0, 4);
        add(x + 1 < side, 1, -1);
        add(y + 1 < side, side, -1);
        row_starts.push_back(static_cast<int>(row_columns.size()));
      }
    }
    starts = row_starts;
    columns = row_columns;
    values = row_values;
    cusparseCreateCsr(&matrix, size, size, row_starts.back(), raw(starts), raw(columns),
                      raw(values), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                      CUDA_R_64F);
  }

  int size;
  thrust::device_vector<int> starts, columns;
  Vector values;
  cusparseSpMatDescr_t matrix = nullptr;
};

constexpr double one = 1, zero = 0;

void multiply(cusparseHandle_t sparse, Laplacian& a, Vector& in, Vector& out) {
  cusparseDnVecDescr_t from, to;
  cusparseCreateDnVec(&from, a.size, raw(in), CUDA_R_64F);
  cusparseCreateDnVec(&to, a.size, raw(out), CUDA_R_64F);
  size_t bytes = 0;
  cusparseSpMV_bufferSize(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a.matrix, from, &zero, to,
                          CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes);
  void* buffer = nullptr;
  cudaMalloc(&buffer, bytes);
  cusparseSpMV(sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a.matrix, from, &zero, to,
               CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, buffer);
  cudaFree(buffer);
  cusparseDestroyDnVec(from);
  cusparseDestroyDnVec(to);
}

int solve(cublasHandle_t blas, cusparseHandle_t sparse, Laplacian& a, Vector& x, int limit) {
  const int n = a.size;
  Vector r(n, 1), p = r, ap(n);
  double rr = n;
  int iterations = 0;
  for (; iterations < limit && rr > 1e-16 * n; ++iterations) {
    multiply(sparse, a, p, ap);
    double pap = 0, next_rr = 0;
    cublasDdot(blas, n, raw(p), 1, raw(ap), 1, &pap);
    const double alpha = rr / pap, minus_alpha = -alpha;
    cublasDaxpy(blas, n, &alpha, raw(p), 1, raw(x), 1);
    cublasDaxpy(blas, n, &minus_alpha, raw(ap), 1, raw(r), 1);
    cublasDdot(blas, n, raw(r), 1, raw(r), 1, &next_rr);
    const double beta = next_rr / rr;
    cublasDscal(blas, n, &beta, raw(p), 1);
    cublasDaxpy(blas, n, &one, raw(r), 1, raw(p), 1);
    rr = next_rr;
  }
  return iterations;
}

int main(int argc, char** argv) {
  Laplacian a(argc > 1 ? std::atoi(argv[1]) : 512);
  cublasHandle_t blas;
  cusparseHandle_t sparse;
  cublasCreate(&blas);
  cusparseCreate(&sparse);
  Vector warm_up(a.size), x(a.size);
  solve(blas, sparse, a, warm_up, 2);

  const auto start = std::chrono::steady_clock::now();
  nvtxRangePushA("solve");
  const int iterations = solve(blas, sparse, a, x, 10000);
  cudaDeviceSynchronize();
  nvtxRangePop();
  const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;

  double norm = 0;
  cublasDnrm2(blas, a.size, raw(x), 1, &norm);
  std::printf("norm: %.6e\n", norm);
  std::fprintf(stderr, "%d iterations in %.2f ms\n", iterations, took.count());
}
