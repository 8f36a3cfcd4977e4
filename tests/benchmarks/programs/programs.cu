// The programs of Grids.java and Solvers.java in CUDA, launch for launch and without checks. Given a name and
// a size, it prints the median milliseconds, with the data on the GPU, or nothing if it lacks that program.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/block/block_reduce.cuh>
#include <functional>
#include <random>
#include <string>
#include <vector>

using Program = std::function<void()>;
constexpr int kBlock = 256;

void Check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

template <typename T>
T* OnDevice(const std::vector<T>& values) {
  T* copy = nullptr;
  Check(cudaMalloc(&copy, values.size() * sizeof(T)));
  Check(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

template <typename T = float>
std::vector<T> Random(int count) {
  static std::minstd_rand engine;
  std::vector<T> values(count);
  for (T& value : values) value = std::uniform_real_distribution<T>()(engine);
  return values;
}

template <typename Body>
__global__ void Line(int n, Body body) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) body(i);
}

template <typename Body>
__global__ void Plane(int rows, int columns, Body body) {
  const int i = blockIdx.y * blockDim.y + threadIdx.y;
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < rows && j < columns) body(i, j);
}

template <typename Body>
void ForEach(int n, Body body) {
  Line<<<(n + kBlock - 1) / kBlock, kBlock>>>(n, body);
}

template <typename Body>
void ForEach(int rows, int columns, Body body) {
  Plane<<<dim3((columns + 31) / 32, (rows + 7) / 8), dim3(32, 8)>>>(rows, columns, body);
}

__global__ void AddProducts(int n, const double* u, const double* v, double* total) {
  using Reduce = cub::BlockReduce<double, kBlock>;
  __shared__ Reduce::TempStorage storage;
  double sum = 0;
  for (int i = blockIdx.x * kBlock + threadIdx.x; i < n; i += gridDim.x * kBlock) sum += u[i] * v[i];
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

// The result comes to the host, as that of `sumDouble` does.
double Dot(int n, const double* u, const double* v) {
  static double* const total = OnDevice(std::vector<double>(1));
  Check(cudaMemsetAsync(total, 0, sizeof(double)));
  AddProducts<<<1024, kBlock>>>(n, u, v, total);
  double result = 0;
  Check(cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost));
  return result;
}

void TinySteps(int n, float* a, float* b) {
  for (int step = 0; step < 1000; ++step) {
    ForEach(n, [=] __device__(int i) { b[i] = 0.5F * (a[i] + a[(i + 1) % n]); });
    ForEach(n, [=] __device__(int i) { a[i] = 0.5F * (b[i] + b[(i + n - 1) % n]); });
  }
}

void Pipeline(int n, const float* x, float* y) {
  ForEach(n, [=] __device__(int i) { y[i] = x[i] - 0.5F; });
  ForEach(n, [=] __device__(int i) { y[i] *= 3; });
  ForEach(n, [=] __device__(int i) { y[i] = fmaxf(y[i], 0); });
  ForEach(n, [=] __device__(int i) { y[i] += x[i]; });
  ForEach(n, [=] __device__(int i) { y[i] = fminf(y[i], 1.5F); });
  ForEach(n, [=] __device__(int i) { y[i] *= y[i]; });
}

void Fdtd(int n, float* ex, float* ey, float* hz) {
  for (int step = 0; step < 500; ++step) {
    ForEach(n, n, [=] __device__(int i, int j) {
      ey[i * n + j] = i == 0 ? step : ey[i * n + j] - 0.5F * (hz[i * n + j] - hz[(i - 1) * n + j]);
    });
    ForEach(n, n, [=] __device__(int i, int j) {
      if (j > 0) ex[i * n + j] -= 0.5F * (hz[i * n + j] - hz[i * n + j - 1]);
    });
    ForEach(n - 1, n - 1, [=] __device__(int i, int j) {
      hz[i * n + j] -= 0.7F * (ex[i * n + j + 1] - ex[i * n + j] + ey[(i + 1) * n + j] - ey[i * n + j]);
    });
  }
}

void Elimination(int n, const float* start, float* a) {
  ForEach(n * n, [=] __device__(int i) { a[i] = start[i]; });
  for (int k = 0; k < n - 1; ++k) {
    const int rest = n - k - 1;
    ForEach(rest, [=] __device__(int i) { a[(k + 1 + i) * n + k] /= a[k * n + k]; });
    ForEach(rest, rest, [=] __device__(int i, int j) {
      a[(k + 1 + i) * n + k + 1 + j] -= a[(k + 1 + i) * n + k] * a[k * n + k + 1 + j];
    });
  }
}

struct System {
  int n;
  int *starts, *columns;
  double *values, *b, *x, *r, *p, *product;
};

System CubeOf(int side) {
  const int n = side * side * side;
  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<double> values;
  for (int row = 0; row < n; ++row) {
    for (const int offset : {-side * side, -side, -1, 0, 1, side, side * side}) {
      if (row + offset < 0 || row + offset >= n) continue;
      columns.push_back(row + offset);
      values.push_back(offset == 0 ? 6 : -1);
    }
    starts.push_back(static_cast<int>(columns.size()));
  }
  const auto vector = [n] { return OnDevice(Random<double>(n)); };
  return {n, OnDevice(starts), OnDevice(columns), OnDevice(values), vector(), vector(), vector(), vector(), vector()};
}

void Gradients(System s) {
  ForEach(s.n, [=] __device__(int i) {
    s.x[i] = 0;
    s.r[i] = s.p[i] = s.b[i];
  });
  double residual = Dot(s.n, s.r, s.r);
  for (int iteration = 0; iteration < 50; ++iteration) {
    ForEach(s.n, [=] __device__(int i) {
      double sum = 0;
      for (int entry = s.starts[i]; entry < s.starts[i + 1]; ++entry) sum += s.values[entry] * s.p[s.columns[entry]];
      s.product[i] = sum;
    });
    const double alpha = residual / Dot(s.n, s.p, s.product);
    ForEach(s.n, [=] __device__(int i) {
      s.x[i] += alpha * s.p[i];
      s.r[i] -= alpha * s.product[i];
    });
    const double next = Dot(s.n, s.r, s.r);
    const double beta = next / residual;
    ForEach(s.n, [=] __device__(int i) { s.p[i] = s.r[i] + beta * s.p[i]; });
    residual = next;
  }
}

Program Named(const std::string& name, int n) {
  const auto floats = [](int count) { return OnDevice(Random(count)); };
  if (name == "tiny-steps") return std::bind(TinySteps, n, floats(n), floats(n));
  if (name == "pipeline") return std::bind(Pipeline, n, floats(n), floats(n));
  if (name == "fdtd-2d") return std::bind(Fdtd, n, floats(n * n), floats(n * n), floats(n * n));
  if (name == "cg") return std::bind(Gradients, CubeOf(n));
  if (name != "lu") return nullptr;
  std::vector<float> start = Random(n * n);
  for (int i = 0; i < n; ++i) start[i * n + i] += n;
  return std::bind(Elimination, n, OnDevice(start), floats(n * n));
}

int main(int count, char** arguments) {
  if (count != 3) {
    std::fputs("Usage: programs-cuda PROGRAM SIZE\n", stderr);
    return 2;
  }
  const Program program = Named(arguments[1], std::stoi(arguments[2]));
  if (!program) return 0;
  constexpr int kWarmUps = 3;
  constexpr int kRuns = 7;
  std::vector<double> times;
  for (int turn = -kWarmUps; turn < kRuns; ++turn) {
    const auto start = std::chrono::steady_clock::now();
    program();
    Check(cudaGetLastError());
    Check(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    if (turn >= 0) times.push_back(time.count());
  }
  std::sort(times.begin(), times.end());
  std::printf("%.3f\n", times[kRuns / 2]);
}
