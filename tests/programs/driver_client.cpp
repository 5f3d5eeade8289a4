// A program on the driver API that behaves, or misbehaves, as its first argument says. The same
// binary runs on a GPU and on the fake driver. Tests find lines by the "site:" comments.
#include <cuda.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;

constexpr const char* empty_kernel =
    ".version 7.0\n.target sm_50\n.address_size 64\n.visible .entry nothing() { ret; }\n";

CUcontext context;
CUfunction kernel;

void check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  std::fprintf(stderr, "CUDA error %d\n", result);
  std::exit(1);
}

void start_cuda() {
  CUmodule module = nullptr;
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
  check(cuModuleLoadData(&module, empty_kernel));
  check(cuModuleGetFunction(&kernel, module, "nothing"));
}

void launch(unsigned blocks) {
  check(cuLaunchKernel(kernel, blocks, 1, 1, 32, 1, 1, 0, {}, {}, {}));  // site: launch
}

void launch_many(int count) {
  check(cuCtxSetCurrent(context));
  for (int i = 0; i < count; ++i) launch(1);
  check(cuCtxSynchronize());
}

void start_and_launch(int count) {
  start_cuda();
  launch_many(count);
}

void in_child(const std::function<void()>& body) {
  if (fork() == 0) {
    body();
    std::exit(0);
  }
  int status = 0;
  wait(&status);
  if (status != 0) std::exit(1);
}

void threads(int count) {
  start_cuda();
  std::vector<std::jthread> workers(64);
  for (std::jthread& worker : workers) worker = std::jthread(launch_many, count);
}

void exec_launches(int count) {
  execl("/proc/self/exe", "driver-client", "launches", std::to_string(count).c_str(), nullptr);
}

// Five times `count` launches, from a child of every kind.
void children(int count) {
  nvtxRangePushA("parent");
  in_child([&] { start_and_launch(count); });
  in_child([&] { exec_launches(count); });
  start_and_launch(count);
  in_child([&] { exec_launches(count); });
  in_child([] { nvtxMarkA("forked after CUDA began"); });
  launch_many(count);
  nvtxRangePop();
}

void fork_storm(int count) {
  nvtxMarkA("begin");  // NVTX's own start-up cannot survive a fork, with or without a tool.
  start_cuda();
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      nvtxRangePushA("busy");
      launch_many(10);
      nvtxRangePop();
    }
  });
  for (int i = 0; i < count; ++i) in_child([] { nvtxMarkA("child"); });
}

// The grid tells the test which path made each launch.
void sites(int count) {
  start_cuda();
  for (int i = 0; i < count; ++i) {
    launch(1);                      // site: caller 1
    if (i % 3 == 0) launch(2);      // site: caller 2
    if (i * i % 7 == 1) launch(3);  // site: caller 3
  }
  check(cuCtxSynchronize());
}

void failures(int) {
  start_cuda();
  CUdeviceptr memory = 0;
  cuMemAlloc(&memory, std::size_t{1} << 50);  // site: allocation
  cuLaunchKernel(kernel, 1, 1, 1, 4096, 1, 1, 0, nullptr, nullptr, nullptr);
}

void annotations(int) {
  nvtxNameOsThreadA(static_cast<std::uint32_t>(gettid()), "conductor");
  nvtxRangePushA("before CUDA");
  const nvtxRangeId_t crossing = nvtxRangeStartW(L"crossing \u00e9");
  start_cuda();
  nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = sizeof event;
  event.colorType = NVTX_COLOR_ARGB;
  event.color = 0xff00ff00;
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered = nvtxDomainRegisterStringA(domain, "registered");
  nvtxDomainRangePushEx(domain, &event);
  nvtxRangePop();  // Closes "before CUDA": each domain has its own stack.
  launch_many(3);
  nvtxDomainRangePop(domain);
  std::thread(nvtxRangeEnd, crossing).join();
  nvtxMarkA("mark");
  nvtxRangePop();  // One too many.
  nvtxRangePushA("left open");
}

void ending_with(int count, const std::function<void()>& end) {
  nvtxRangePushA("doomed");
  start_and_launch(count);
  std::this_thread::sleep_for(1s);
  end();
}

void close_descriptors(int count) {
  nvtxMarkA("begin");
  closefrom(3);
  std::FILE* file = std::tmpfile();
  start_and_launch(count);
  std::this_thread::sleep_for(200ms);
  std::fseek(file, 0, SEEK_END);
  std::printf("%ld", std::ftell(file));
}

void memory_growth(int count) {
  const auto peak_kilobytes = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  start_and_launch(count / 10);
  const long before = peak_kilobytes();
  launch_many(count);
  std::printf("%ld", peak_kilobytes() - before);
}

}  // namespace

int main(int, char** argv) {
  const std::map<std::string, std::function<void(int)>> behaviours{
      {"launches", start_and_launch},
      {"threads", threads},
      {"children", children},
      {"fork-storm", fork_storm},
      {"sites", sites},
      {"failures", failures},
      {"annotations", annotations},
      {"close-descriptors", close_descriptors},
      {"memory-growth", memory_growth},
      {"abort", [](int count) { failures(count), std::abort(); }},
      {"crash", [](int count) { ending_with(count, [] { std::raise(SIGSEGV); }); }},
      {"kill", [](int count) { ending_with(count, [] { std::raise(SIGKILL); }); }},
      {"_exit", [](int count) { ending_with(count, [] { _exit(3); }); }},
      {"interrupt", [](int count) {
         ending_with(count, [] {
           kill(getppid(), SIGINT);
           pause();
         });
       }}};
  behaviours.find(argv[1])->second(std::atoi(argv[2]));
}
