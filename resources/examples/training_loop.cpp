// A program that times itself. It needs only kscope::timing.
//   KSCOPE_OUTPUT=loop.kscope ./training_loop && kernelscope show loop.kscope
//   KSCOPE_OUTPUT=job/ mpirun -n 4 ./training_loop && kernelscope show job
#include <kscope/kscope.hpp>

#include <cmath>
#include <cstdio>
#include <numeric>
#include <thread>
#include <vector>

namespace {

std::vector<double> load_batch(std::size_t size) {
  KSCOPE_SCOPE("load");
  std::vector<double> batch(size);
  std::iota(batch.begin(), batch.end(), 0.0);
  return batch;
}

double forward(std::vector<double>& batch) {
  KSCOPE_SCOPE("forward");
  for (int layer = 0; layer < 3; ++layer) {
    KSCOPE_SCOPE("layer " + std::to_string(layer));
    for (double& x : batch) x = std::sin(x);
  }
  return std::accumulate(batch.begin(), batch.end(), 0.0);
}

}  // namespace

int main() {
  constexpr std::size_t batch_size = 20'000;
  KSCOPE_VITAL(Data, batch) << batch_size;
  std::vector<double> batch = load_batch(batch_size);
  double loss = 0;
  for (int step = 0; step < 50; ++step) {
    KSCOPE_SCOPE("step");
    std::vector<double> next;
    std::thread loader([&] { next = load_batch(batch_size); });
    loss = forward(batch);
    KSCOPE_VITAL(Training, loss).write(loss);
    KSCOPE_SCOPE("wait for data");
    loader.join();
    batch = std::move(next);
  }
  std::printf("loss %g\n", loss);
}
