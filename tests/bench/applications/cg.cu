// Solves Poisson's equation on a square by conjugate gradients, with cuSPARSE and cuBLAS.
// Usage: cg [STEP], where each step follows one more finding; cg.toml names them.
#include <cublas_v2.h>
#include <cusparse.h>
#include <nvtx3/nvToolsExt.h>
#include <thrust/device_vector.h>

#include <cstdio>
#include <cstdlib>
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

enum Step { plain, device_scalars, one_buffer, graph, fused };

constexpr double one = 1, zero = 0;
constexpr int batch = 20;  // Iterations between two tests for the end.

struct Scalars {
  double rr = 0, next_rr = 0, pap = 0, alpha = 0, minus_alpha = 0, beta = 0, one = 1;
};

__global__ void find_alpha(Scalars* s) {
  s->alpha = s->rr / s->pap;
  s->minus_alpha = -s->alpha;
}

__global__ void find_beta(Scalars* s) {
  s->beta = s->next_rr / s->rr;
  s->rr = s->next_rr;
}

__global__ void advance(int n, const double* rr, const double* pap, const double* p,
                        const double* ap, double* x, double* r) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const double alpha = *rr / *pap;
  x[i] += alpha * p[i];
  r[i] -= alpha * ap[i];
}

__global__ void turn(int n, const double* rr, const double* next_rr, const double* r, double* p) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) p[i] = r[i] + *next_rr / *rr * p[i];
}

class Solver {
 public:
  Solver(int side, Step chosen) : a(side), step(chosen) {
    cudaStreamCreate(&stream);
    cublasCreate(&blas);
    cublasSetStream(blas, stream);
    cublasSetWorkspace(blas, raw(workspace), workspace.size());
    if (step >= device_scalars) cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
    cusparseCreate(&sparse);
    cusparseSetStream(sparse, stream);
    cusparseCreateDnVec(&from, n, raw(p), CUDA_R_64F);
    cusparseCreateDnVec(&to, n, raw(ap), CUDA_R_64F);
    cusparseSpMV_bufferSize(sparse, as_it_is, &one, a.matrix, from, &zero, to, CUDA_R_64F,
                            CUSPARSE_SPMV_ALG_DEFAULT, &buffer_bytes);
    if (step >= one_buffer) cudaMalloc(&buffer, buffer_bytes);
  }

  int solve(int limit) {
    thrust::fill(x.begin(), x.end(), 0);
    thrust::fill(r.begin(), r.end(), 1);
    p = r;
    double rr = n;
    scalars[0] = Scalars{rr};
    const cudaGraphExec_t captured = step >= graph ? capture_batch() : nullptr;
    int iterations = 0;
    while (iterations < limit && rr > 1e-16 * n) {
      if (step == plain) {
        rr = iterate_on_host(rr);
        ++iterations;
        continue;
      }
      captured ? void(cudaGraphLaunch(captured, stream)) : run_batch();
      cudaMemcpy(&rr, &s->rr, sizeof rr, cudaMemcpyDeviceToHost);
      iterations += batch;
    }
    return iterations;
  }

  double mean() const { return thrust::reduce(x.begin(), x.end()) / n; }

 private:
  void multiply() {
    if (step < one_buffer) cudaMalloc(&buffer, buffer_bytes);
    cusparseSpMV(sparse, as_it_is, &one, a.matrix, from, &zero, to, CUDA_R_64F,
                 CUSPARSE_SPMV_ALG_DEFAULT, buffer);
    if (step < one_buffer) cudaFree(buffer);
  }

  double iterate_on_host(double rr) {
    double pap = 0, next_rr = 0;
    multiply();
    cublasDdot(blas, n, raw(p), 1, raw(ap), 1, &pap);
    const double alpha = rr / pap, minus_alpha = -alpha;
    cublasDaxpy(blas, n, &alpha, raw(p), 1, raw(x), 1);
    cublasDaxpy(blas, n, &minus_alpha, raw(ap), 1, raw(r), 1);
    cublasDdot(blas, n, raw(r), 1, raw(r), 1, &next_rr);
    const double beta = next_rr / rr;
    cublasDscal(blas, n, &beta, raw(p), 1);
    cublasDaxpy(blas, n, &one, raw(r), 1, raw(p), 1);
    return next_rr;
  }

  void iterate_on_device() {
    multiply();
    cublasDdot(blas, n, raw(p), 1, raw(ap), 1, &s->pap);
    find_alpha<<<1, 1, 0, stream>>>(s);
    cublasDaxpy(blas, n, &s->alpha, raw(p), 1, raw(x), 1);
    cublasDaxpy(blas, n, &s->minus_alpha, raw(ap), 1, raw(r), 1);
    cublasDdot(blas, n, raw(r), 1, raw(r), 1, &s->next_rr);
    find_beta<<<1, 1, 0, stream>>>(s);
    cublasDscal(blas, n, &s->beta, raw(p), 1);
    cublasDaxpy(blas, n, &s->one, raw(r), 1, raw(p), 1);
  }

  void iterate_fused(double* rr, double* next_rr) {
    const int blocks = (n + 255) / 256;
    multiply();
    cublasDdot(blas, n, raw(p), 1, raw(ap), 1, &s->pap);
    advance<<<blocks, 256, 0, stream>>>(n, rr, &s->pap, raw(p), raw(ap), raw(x), raw(r));
    cublasDdot(blas, n, raw(r), 1, raw(r), 1, next_rr);
    turn<<<blocks, 256, 0, stream>>>(n, rr, next_rr, raw(r), raw(p));
  }

  void run_batch() {
    double* const rr[] = {&s->rr, &s->next_rr};
    for (int i = 0; i < batch; ++i)
      step == fused ? iterate_fused(rr[i % 2], rr[1 - i % 2]) : iterate_on_device();
  }

  cudaGraphExec_t capture_batch() {
    cudaGraph_t captured;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    run_batch();
    cudaStreamEndCapture(stream, &captured);
    cudaGraphInstantiate(&executable, captured);
    return executable;
  }

  static constexpr cusparseOperation_t as_it_is = CUSPARSE_OPERATION_NON_TRANSPOSE;
  Laplacian a;
  Step step;
  int n = a.size;
  Vector x = Vector(n), r = x, p = x, ap = x;
  thrust::device_vector<Scalars> scalars = thrust::device_vector<Scalars>(1);
  Scalars* s = raw(scalars);
  thrust::device_vector<char> workspace = thrust::device_vector<char>(32 << 20);
  cudaStream_t stream;
  cublasHandle_t blas;
  cusparseHandle_t sparse;
  cusparseDnVecDescr_t from, to;
  size_t buffer_bytes = 0;
  void* buffer = nullptr;
};

int main(int argc, char** argv) {
  Solver solver(512, argc > 1 ? Step(std::atoi(argv[1])) : plain);
  solver.solve(2);  // Loads the libraries' kernels.
  nvtxRangePushA("solve");
  const int iterations = solver.solve(10'000);
  cudaDeviceSynchronize();
  nvtxRangePop();
  std::printf("%d iterations\nmean: %.6e\n", iterations, solver.mean());
}
